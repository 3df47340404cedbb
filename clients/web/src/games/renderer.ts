/**
 * What a game gives the table: how its views look and how its moves and events read.
 * None of it decides anything. What is legal, and what it scores, comes from the server.
 */

import type * as v1 from "cardhall-client/v1";
import type { ComponentChildren } from "preact";
import type { Face } from "../cards/card";
import type { Names } from "../names";

type Wrapper = v1.GameView | v1.GameMove | v1.GameEvent | v1.GameResult;
type Payload<Of extends Wrapper> = NonNullable<
  Exclude<Of["game"], { case: "plugIn" }>["value"] | Of["description"]
>;
type AnyView = Payload<v1.GameView>;
export type AnyMove = Payload<v1.GameMove>;
export type AnyEvent = Payload<v1.GameEvent>;

/** A built-in game's own message, or for any other game the server's description of it. */
export function payloadOf<Of extends Wrapper>(wrapper?: Of): Payload<Of> | undefined {
  const payload = wrapper?.game.case === "plugIn" ? wrapper.description : wrapper?.game.value;
  return payload as Payload<Of> | undefined;
}

export interface GameRenderer<
  View extends AnyView = AnyView,
  Move = AnyMove,
  Event = AnyEvent,
  Result = Payload<v1.GameResult>,
> {
  /** Three cards that stand for the game. */
  sampleCards: Face[];
  goal: string;
  rules: string[];
  /** What a score is, such as "Points". */
  unit: string;
  /** What else decides the ranks, such as "Robby chips". */
  tiebreakUnit?: string;
  /** For a game that the greedy bot cannot play. */
  defaultBot?: string;
  /** Whether seats that share a rank may be partners. */
  hasTeams?: boolean;
  /** Whether a move's `pastTense` is only its label, which cannot follow a name as a verb. */
  quotesMoves?: boolean;
  /** Whether it draws from the server's descriptions, which must then be asked for. */
  usesDescriptions?: boolean;
  /** With a view, a card can show what it means there. */
  face(card: View["hand"][number], view?: View): Face;
  /** `past` is every event so far, and ends with the latest move's `effects`. */
  scene(view: View, name: Names, past: Event[], effects: Event[]): Scene;
  /** Whether a move with these effects ends a part of a round, such as a trick. */
  clearsTable?(effects: Event[]): boolean;
  /** For a summary, which hides the table: how the cards lay at the end. */
  lastCards?(past: Event[], effects: Event[], name: Names): ComponentChildren;
  /** `effects` are the events that it caused, once it has been made. Until then it has a `view`. */
  describeMove(move: Move, effects?: Event[], view?: View): MoveDisplay;
  /** For a game whose moves may speak of seats. */
  withNames?(text: string, name: Names): string;
  /** A question to ask before this move, out of these legal ones, is sent. */
  warnBefore?(move: Move, moves: Move[], view: View): string | undefined;
  /** What to tell the seat to act, whose legal moves these are. */
  prompt(moves: Move[], view: View): string;
  /** A line for the feed. It must name no hidden card, since a replay's events hold them all. */
  describeEvent(event: Event, name: Names): string | undefined;
  /** `round` holds the events of the round that this one may end, and `past` those of every round. */
  roundEnd?(event: Event, name: Names, round: Event[], past: Event[]): RoundEnd | undefined;
  /** The scores after an event, for the plot. */
  scoresAfter(scores: number[], event: Event): number[];
  /** Why the game ended. */
  describeResult(result: Result, name: Names): string;
}

export interface Scene {
  /** Such as "Round 2". */
  stage: string;
  /** What wins this match, where that says more than the game's own `goal`. */
  goal?: string;
  centre: ComponentChildren;
  seats: SeatScene[];
}

export interface SeatScene {
  score: number;
  tiebreak?: number;
  roundScores: number[];
  titles: (string | false)[];
  /** What lies in front of the seat, beside its hand. */
  extras?: ComponentChildren;
}

export interface MoveDisplay {
  /** For its button. */
  label: string;
  /** What a seat that made it did: "drew a card". */
  pastTense: string;
  /** The cards to pick for it. */
  cards?: Face[];
  /** The pile that can be clicked to make it. */
  pile?: v1.Zone;
  /** Too good to overlook. */
  highlighted?: boolean;
  /** Coming first does not make it the likely choice. */
  plain?: boolean;
}

export interface RoundEnd {
  round: number;
  reason: string;
  /** By seat. */
  seats: { detail: string; cards?: CardGroup[]; gain: ComponentChildren }[];
}

export interface CardGroup {
  faces: Face[];
  caption?: string;
}

export function addPoints(scores: number[], seat: number | undefined, points: number): number[] {
  return scores.map((score, at) => (at === seat ? score + points : score));
}

/** A game's own CardsMoved message. */
type CardsMoved<Event extends AnyEvent> = Extract<Event["kind"], { case: "cardsMoved" }>["value"];

export function movementsOf<Event extends AnyEvent>(events: readonly Event[]): CardsMoved<Event>[] {
  const moved = events.flatMap(({ kind }): unknown[] =>
    kind.case === "cardsMoved" ? [kind.value] : [],
  );
  return moved as CardsMoved<Event>[];
}

/** The movements of cards from a seat to this zone. */
export function laidBy<Event extends AnyEvent>(seat: number, zone: v1.Zone, events: Event[]) {
  return movementsOf(events).filter((it) => it.source?.seat === seat && it.target?.zone === zone);
}

export function cardNames(faces: Face[]): string {
  return faces.map(({ name }) => name).join(", ");
}
