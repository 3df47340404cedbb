import { useState } from "preact/hooks";
import { Card } from "../cards/card";
import type { CardSelection } from "./card-selection";

const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

interface HandProps {
  selection: CardSelection;
  /** The names of the cards just drawn, which a sorted hand would hide. */
  drawn: string[];
  onPick: (picked: readonly number[]) => void;
}

/** One stop for Tab. The arrow keys move along it. */
export function Hand({ selection, drawn, onPick }: HandProps) {
  const { hand, picked, options } = selection;
  const choosing = options.some(({ cards }) => cards);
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
    <fieldset
      class="hand"
      aria-label="Your hand"
      data-repeatable
      style={{ "--cards": hand.length }}
    >
      {hand.map((face, place) => (
        <button
          key={`${place} ${face.name}`}
          type="button"
          class={selection.fits(place) ? "fits" : choosing ? "idle" : ""}
          aria-pressed={picked.includes(place)}
          aria-disabled={!selection.isPlayable(place)}
          tabIndex={place === Math.min(focused, hand.length - 1) ? 0 : -1}
          onFocus={() => setFocused(place)}
          onClick={() => onPick(selection.toggled(place))}
          onKeyDown={(event) => onKeyDown(event, place)}
        >
          <Card face={face} />
          {selection.isHighlighted(place) && <span class="flag">This one</span>}
          {isNew(face.name, place) && <span class="drawn">New</span>}
        </button>
      ))}
    </fieldset>
  );
}
