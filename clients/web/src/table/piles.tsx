/** What the games lay out on the felt. */

import * as v1 from "cardhall-client/v1";
import { type ComponentChildren, createContext } from "preact";
import { useContext } from "preact/hooks";
import { Card, type Face, Spread } from "../cards/card";

/** For a pile that the player may take from now, what a click on it does. */
export const PileMoves = createContext<(zone: v1.Zone, seat?: number) => (() => void) | undefined>(
  () => undefined,
);

/** Marks the element that cards fly to and from. */
export function placeName(place?: { zone: v1.Zone; seat?: number; name?: string }): string {
  return [place?.zone, place?.seat ?? "shared", encodeURIComponent(place?.name ?? "")].join("-");
}

export function Captioned(props: { label: ComponentChildren; children: ComponentChildren }) {
  const { label, children } = props;
  return (
    <figure class="captioned">
      {children}
      <figcaption>{label}</figcaption>
    </figure>
  );
}

export function FaceDownPile(props: { label: string; size?: number; seat?: number }) {
  const { label, size = 0, seat } = props;
  return (
    <Pile label={`${label} · ${size}`} zone={v1.Zone.DRAW_PILE} seat={seat}>
      <span class={size > 2 ? "stack deep" : "stack"}>{size > 0 && <Card />}</span>
    </Pile>
  );
}

/** The last face is the top. */
export function FaceUpPile(props: { label: string; faces: Face[]; depth?: number }) {
  const { label, faces, depth = 3 } = props;
  return (
    <Pile label={label} zone={v1.Zone.DISCARD_PILE}>
      {faces.length ? <Spread faces={faces.slice(-depth)} /> : <span class="stack" />}
    </Pile>
  );
}

interface PileProps {
  label: string;
  zone: v1.Zone;
  seat?: number;
  children: ComponentChildren;
}

function Pile({ label, zone, seat, children }: PileProps) {
  const take = useContext(PileMoves)(zone, seat);
  return (
    <Captioned label={label}>
      <span class="pile" data-place={placeName({ zone, seat })}>
        {children}
        {/* A keyboard has the same move among the buttons under the hand. */}
        {take && <button type="button" tabIndex={-1} aria-label={label} onClick={take} />}
      </span>
    </Captioned>
  );
}
