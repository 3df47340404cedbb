/** What has happened in a match, whether it came from a watch or from a log. */

import * as v1 from "cardhall-client/v1";
import {
  type AnyEvent,
  type AnyMove,
  type GameRenderer,
  type MoveDisplay,
  movementsOf,
  payloadOf,
} from "../games/renderer";
import type { Names } from "../names";

export type MatchEvent = v1.Event["kind"];

/** All that is needed to draw a table. */
export interface TableState {
  match: v1.Match;
  renderer: GameRenderer;
  name: Names;
  update: v1.Update;
  /** Up to and including the update's events. */
  history: readonly MatchEvent[];
}

export function eventsOf({ events }: v1.Update): MatchEvent[] {
  return events.map(({ kind }) => kind);
}

/** Everybody who is waited for. */
export function seatsToAct({ seatToAct, seatsToAct }: v1.Update): number[] {
  return seatsToAct.length || seatToAct === undefined ? seatsToAct : [seatToAct];
}

/** Letting a chance to react pass is not worth telling. */
export function isShownMove(event: MatchEvent): boolean {
  return event.case === "moveMade" && event.value.cause !== v1.MoveMade_Cause.NO_REACTION;
}

export function gameEventsOf(history: readonly MatchEvent[]): AnyEvent[] {
  return history.flatMap((it) => (it.case === "gameEvent" && payloadOf(it.value)) || []);
}

/** The names of the cards that the viewer's own latest move brought to its hand. */
export function newCardsOf({ renderer, update, history }: TableState): string[] {
  const moved = history.findLastIndex(
    (it) => it.case === "moveMade" && it.value.seat === update.seat,
  );
  const since = moved < 0 ? [] : gameEventsOf(history.slice(moved));
  if (since.some(({ kind }) => kind.case === "roundStarted")) return [];
  const view = payloadOf(update.view);
  return movementsOf(since)
    .filter(({ target }) => target?.zone === v1.Zone.HAND && target.seat === update.seat)
    .flatMap(({ cards }) => cards.map((card) => renderer.face(card, view).name));
}

/** The summary of the round that the history's event at this index ends, if it ends one. */
export function roundEndAt(index: number, { renderer, name, history }: TableState) {
  const [event] = gameEventsOf(history.slice(index, index + 1));
  if (!event || !renderer.roundEnd?.(event, name, [], [])) return;
  const events = gameEventsOf(history.slice(0, index));
  const start = events.findLastIndex(({ kind }) => kind.case === "roundStarted");
  return renderer.roundEnd(event, name, events.slice(Math.max(0, start)), events);
}

/** The summary of a round that the latest update ended, and its index in the history. */
export function roundEndOf(state: TableState) {
  const { history, update } = state;
  for (let index = history.length - 1; index >= history.length - update.events.length; index--) {
    const end = roundEndAt(index, state);
    if (end) return { ...end, index };
  }
}

export function sceneOf({ renderer, name, update, history }: TableState) {
  const view = payloadOf(update.view);
  return view && renderer.scene(view, name, gameEventsOf(history), latestEffects(history));
}

/** How the cards lay just before the history's event at this index, for a summary to show. */
export function lastCardsBefore(index: number, { renderer, name, history }: TableState) {
  const past = history.slice(0, index);
  return renderer.lastCards?.(gameEventsOf(past), latestEffects(past), name);
}

/** Whether the latest move ended a trick or the like, which takes a moment to read. */
export function clearedTable({ renderer, history }: TableState): boolean {
  return Boolean(renderer.clearsTable?.(latestEffects(history)));
}

/** The index of the seat's last move, while the round and the trick that it was made in last. */
export function lastMoveOf(seat: number, { renderer, history }: TableState): number | undefined {
  const moves = history.flatMap((it, index) => (isShownMove(it) ? [index] : []));
  for (const index of moves.toReversed()) {
    const [made, effects] = [history[index], effectsAt(index, history)];
    if (effects.some(({ kind }) => kind.case === "roundStarted")) return;
    if (index !== moves.at(-1) && renderer.clearsTable?.(effects)) return;
    if (made?.case === "moveMade" && made.value.seat === seat) return index;
  }
}

/** What the seat did in the move at this index of the history, such as "drew a card". */
export function pastTenseAt(index: number, state: TableState): string {
  const made = state.history[index];
  const move = made?.case === "moveMade" && payloadOf(made.value.move);
  return move ? displayOf(move, state, effectsAt(index, state.history)).pastTense : "moved";
}

/** A move that has had these `effects`, or without them one that could be made now. */
export function displayOf(move: AnyMove, state: TableState, effects?: AnyEvent[]): MoveDisplay {
  const { renderer, name, update } = state;
  const display = renderer.describeMove(
    move,
    effects,
    effects ? undefined : payloadOf(update.view),
  );
  const named = (text: string) => renderer.withNames?.(text, name) ?? text;
  return { ...display, label: named(display.label), pastTense: named(display.pastTense) };
}

/** The events that the move at this index caused. */
function effectsAt(index: number, history: readonly MatchEvent[]): AnyEvent[] {
  let end = index + 1;
  while (history[end]?.case === "gameEvent") end++;
  return gameEventsOf(history.slice(index + 1, end));
}

function latestEffects(history: readonly MatchEvent[]): AnyEvent[] {
  return gameEventsOf(history.slice(history.findLastIndex((it) => it.case === "moveMade") + 1));
}
