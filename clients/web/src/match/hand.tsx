import { useState } from "preact/hooks";
import { Card } from "../cards/card";
import type { Picking } from "./picking";

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

interface HandProps {
  picking: Picking;
  /** The names of the cards just drawn, which a sorted hand would hide. */
  drawn: string[];
  onPick: (picked: readonly number[]) => void;
}

/** One stop for Tab. The arrow keys move along it. */
export function Hand({ picking, drawn, onPick }: HandProps) {
  const { hand, picked, offers } = picking;
  const choosing = offers.some(({ cards }) => cards);
  const [focused, setFocused] = useState(0);

  const named = (name: string, names: string[]) => names.filter((it) => it === name).length;
  const names = hand.map(({ name }) => name);
  const isNew = (name: string, place: number) =>
    named(name, names.slice(place)) <= named(name, drawn);

  function onKeyDown(event: KeyboardEvent, place: number) {
    const step = STEPS[event.key];
    if (event.key === "Escape") onPick([]);
    if (!step) return;
    event.preventDefault();
    const cards = (event.currentTarget as Element).parentElement?.querySelectorAll("button");
    cards?.[(place + step + hand.length) % hand.length]?.focus();
  }

  return (
    <fieldset class="hand" aria-label="Your hand" style={{ "--cards": hand.length }}>
      {hand.map((face, place) => (
        <button
          key={`${place} ${face.name}`}
          type="button"
          class={picking.fits(place) ? "fits" : choosing ? "idle" : ""}
          aria-pressed={picked.includes(place)}
          aria-disabled={!picking.isPlayable(place)}
          tabIndex={place === Math.min(focused, hand.length - 1) ? 0 : -1}
          onFocus={() => setFocused(place)}
          onClick={() => onPick(picking.toggled(place))}
          onKeyDown={(event) => onKeyDown(event, place)}
        >
          <Card face={face} />
          {picking.isSpecial(place) && <span class="flag">This one</span>}
          {isNew(face.name, place) && <span class="drawn">New</span>}
        </button>
      ))}
    </fieldset>
  );
}
