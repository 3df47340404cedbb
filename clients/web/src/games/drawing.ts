/**
 * What a game gives the table: how its views look and how its moves and events read.
 * None of it decides anything. What is legal, and what it scores, comes from the server.
 */

import type * as v1 from "cardhall-client/v1";
import type { ComponentChildren } from "preact";
import type { Face } from "../cards/card";
import type { Names } from "../words";

type Payload<Wrapper extends { game: { value?: unknown } }> = NonNullable<Wrapper["game"]["value"]>;
type AnyView = Payload<v1.GameView>;
export type AnyEvent = Payload<v1.GameEvent>;

export interface Drawing<
  View extends AnyView = AnyView,
  Move = Payload<v1.GameMove>,
  Event = AnyEvent,
  Result = Payload<v1.GameResult>,
> {
  /** Three cards that stand for the game. */
  cover: Face[];
  goal: string;
  rules: string[];
  /** What a score is, such as "Points". */
  unit: string;
  /** With a view, a card can show what it means there. */
  face(card: View["hand"][number], view?: View): Face;
  /** `past` is every event so far. */
  scene(view: View, name: Names, past: Event[]): Scene;
  action(move: Move): Action;
  /** What to tell the seat to act, whose legal moves these are. */
  prompt(moves: Move[], view: View): string;
  /** A line for the feed. It must name no hidden card, since a replay's events hold them all. */
  tell(event: Event, name: Names): string | undefined;
  roundEnd?(event: Event, name: Names): RoundEnd | undefined;
  /** The scores after an event, for the plot. */
  tally(scores: number[], event: Event): number[];
  /** Why the game ended. */
  ending(result: Result, name: Names): string;
}

export interface Scene {
  /** Such as "Round 2". */
  stage: string;
  centre: ComponentChildren;
  seats: SeatScene[];
}

export interface SeatScene {
  score: number;
  /** What else decides the ranks. */
  tiebreak?: string;
  roundScores: number[];
  titles: (string | false)[];
  /** What lies in front of the seat, beside its hand. */
  things?: ComponentChildren;
}

export interface Action {
  /** For its button. */
  label: string;
  /** What a seat that made it did: "drew a card". */
  deed: string;
  /** The cards to pick for it. */
  cards?: Face[];
  /** The pile that can be clicked to make it. */
  pile?: v1.Zone;
  /** Too good to overlook. */
  special?: boolean;
}

export interface RoundEnd {
  round: number;
  reason: string;
  /** Where the cards that each seat is judged on went, if they were not shown at the end. */
  laidIn?: v1.Zone;
  /** By seat. */
  seats: { working: string; gain: ComponentChildren }[];
}

export function adding(scores: number[], seat: number | undefined, points: number): number[] {
  return scores.map((score, at) => (at === seat ? score + points : score));
}

export function cardNames(faces: Face[]): string {
  return faces.map(({ name }) => name).join(", ");
}
