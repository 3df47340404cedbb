/** Cards that no view shows, because one move both laid them and took them away. */

import { create } from "@bufbuild/protobuf";
import * as v1 from "cardhall-client/v1";
import { placeName } from "../../table/piles";
import { movementsOf } from "../renderer";

type Event = v1.EventDescription;
type Pile = v1.ViewDescription_Pile;

const FACE_UP = [v1.Zone.FACE_UP, v1.Zone.SHOWN, v1.Zone.DISCARD_PILE];

export interface Moment {
  /** In the order of play. */
  piles: Pile[];
  /** What the game said of them, such as who took the trick. */
  caption: string;
  /** The names of the places that they went to. */
  targets: string[];
}

/** What a move laid face up and then cleared, such as a whole trick. `past` ends with its effects. */
export function passingMoment(past: Event[], effects: Event[]): Moment | undefined {
  const cleared = clearingIn(effects);
  if (!cleared) return;
  const [before, after] = [past.slice(0, cleared.at - effects.length), effects.slice(cleared.at)];
  const isCleared = (place?: v1.Place) => kindOf(place) === cleared.kind;
  const taken = movementsOf(after).filter(({ source }) => isCleared(source));
  return {
    piles: faceUpPiles(before).filter(({ place }) => isCleared(place)),
    caption: captionOf(effects),
    targets: taken.map(({ target }) => placeName(target)),
  };
}

/** How the cards lay when a round ended, such as its last trick or a showdown. */
export function lastMoment(past: Event[], effects: Event[]): Moment {
  const caption = captionOf(effects);
  return passingMoment(past, effects) ?? { piles: faceUpPiles(past), caption, targets: [] };
}

/** Where a move starts to empty the kind of face-up place that it has just added to. */
export function clearingIn(effects: Event[]) {
  const laid = new Set<string>();
  for (const [at, { kind }] of effects.entries()) {
    if (kind.case !== "cardsMoved") continue;
    const { source, target } = kind.value;
    if (laid.has(kindOf(source))) return { at, kind: kindOf(source) };
    if (isFaceUp(target) && !isFaceUp(source)) laid.add(kindOf(target));
  }
}

/** Each seat's place in a trick is of one kind. */
function kindOf(place?: v1.Place): string {
  return placeName(place && { ...place, seat: undefined });
}

export function isFaceUp(place?: v1.Place): boolean {
  return FACE_UP.includes(place?.zone ?? 0);
}

function captionOf(effects: Event[]): string {
  return effects.flatMap(({ kind, text }) => (kind.case ? [] : [text])).join(" ");
}

/** What lies face up after these events. The pile that was added to last comes last. */
function faceUpPiles(events: Event[]): Pile[] {
  const dealt = events.findLastIndex(({ kind }) => kind.case === "roundStarted");
  const piles = new Map<string, Pile>();
  for (const { source, target, count, cards } of movementsOf(events.slice(dealt + 1))) {
    const left = piles.get(placeName(source))?.cards;
    // Cards that are turned face down are not named, and come from the top.
    for (let at = 0; left && at < count; at++) {
      const place = left.findLastIndex(({ name }) => name === cards[at]?.name);
      left.splice(place, 1);
    }
    if (!isFaceUp(target)) continue;
    const lying = [...(piles.get(placeName(target))?.cards ?? []), ...cards];
    const title = target?.name || (target?.zone === v1.Zone.SHOWN ? "shown" : "discard pile");
    piles.delete(placeName(target));
    const pile = create(v1.ViewDescription_PileSchema, { place: target, title, cards: lying });
    piles.set(placeName(target), pile);
  }
  return [...piles.values()].filter(({ cards }) => cards.length);
}
