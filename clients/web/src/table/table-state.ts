/** What has happened in a match, whether it came from a watch or from a log. */

import * as v1 from "cardhall-client/v1";
import { type AnyEvent, type GameRenderer, movementsOf, payloadOf } from "../games/renderer";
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
  if (!event || !renderer.roundEnd?.(event, name, [])) return;
  const events = gameEventsOf(history.slice(0, index));
  const start = events.findLastIndex(({ kind }) => kind.case === "roundStarted");
  return renderer.roundEnd(event, name, events.slice(Math.max(0, start)));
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
  return view && renderer.scene(view, name, gameEventsOf(history));
}

/** What the seat did in the move at this index of the history, such as "drew a card". */
export function pastTenseAt(index: number, { renderer, history }: TableState): string {
  const made = history[index];
  const move = made?.case === "moveMade" && payloadOf(made.value.move);
  let end = index + 1;
  while (history[end]?.case === "gameEvent") end++;
  const effects = gameEventsOf(history.slice(index, end));
  return move ? renderer.describeMove(move, effects).pastTense : "moved";
}
