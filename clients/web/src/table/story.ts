/** What has happened in a match, whether it came from a watch or from a log. */

import * as v1 from "cardhall-client/v1";
import type { AnyEvent, Drawing } from "../games/drawing";
import { listed, type Names, range } from "../words";

export type Happening = v1.Event["kind"];

/** All that is needed to draw a table. */
export interface Moment {
  match: v1.Match;
  drawing: Drawing;
  name: Names;
  update: v1.Update;
  /** Up to and including the update's events. */
  history: readonly Happening[];
}

export function happeningsOf({ events }: v1.Update): Happening[] {
  return events.map(({ kind }) => kind);
}

export function gameEventsOf(history: readonly Happening[]): AnyEvent[] {
  return history.flatMap((it) => (it.case === "gameEvent" && it.value.game.value) || []);
}

export function movementsOf(events: readonly AnyEvent[]) {
  return events.flatMap(({ kind }) => (kind.case === "cardsMoved" ? [kind.value] : []));
}

/** The events of the round that ended last, whose cards the view has already swept away. */
export function lastRoundOf({ history }: Moment): AnyEvent[] {
  const events = gameEventsOf(history);
  const end = events.findLastIndex(({ kind }) => kind.case === "roundScored");
  const start = events.findLastIndex(({ kind }, at) => at < end && kind.case === "roundStarted");
  return events.slice(start, end);
}

/** The names of the cards that the viewer's own latest move brought to its hand. */
export function newCardsOf({ drawing, update, history }: Moment): string[] {
  const moved = history.findLastIndex(
    (it) => it.case === "moveMade" && it.value.seat === update.seat,
  );
  const since = moved < 0 ? [] : gameEventsOf(history.slice(moved));
  if (since.some(({ kind }) => kind.case === "roundStarted")) return [];
  const view = update.view?.game.value;
  return movementsOf(since)
    .filter(({ target }) => target?.zone === v1.Zone.HAND && target.seat === update.seat)
    .flatMap(({ cards }) => cards.map((card) => drawing.face(card, view).name));
}

export function roundEndOf({ drawing, name, update }: Moment) {
  const events = gameEventsOf(happeningsOf(update));
  return events.map((event) => drawing.roundEnd?.(event, name)).find(Boolean);
}

export function sceneOf({ drawing, name, update, history }: Moment) {
  const view = update.view?.game.value;
  return view && drawing.scene(view, name, gameEventsOf(history));
}

export function deedOf({ move }: v1.MoveMade, drawing: Drawing): string {
  return move?.game.value ? drawing.action(move.game.value).deed : "moved";
}

const CAUSES: Partial<Record<v1.MoveMade_Cause, string>> = {
  [v1.MoveMade_Cause.TIMEOUT]: " (out of time, so the server chose)",
  [v1.MoveMade_Cause.STAND_IN]: " (a bot is standing in)",
  [v1.MoveMade_Cause.FORCED]: " (forced)",
};

export function lineFor(it: Happening, { drawing, name }: Moment): string | undefined {
  switch (it.case) {
    case "moveMade":
      return `${name(it.value.seat)} ${deedOf(it.value, drawing)}${CAUSES[it.value.cause] ?? ""}`;
    case "gameEvent": {
      const event = it.value.game.value;
      const end = event && drawing.roundEnd?.(event, name);
      return end ? `Round ${end.round} ended. ${end.reason}` : event && drawing.tell(event, name);
    }
    case "seatForfeited": {
      const resigned = it.value.reason === v1.SeatForfeited_Reason.RESIGNED;
      return `${name(it.value.seat)} ${resigned ? "resigned" : "forfeited"}, and a bot took over`;
    }
    case "clockCredited":
      return "The server was away, and the clock was put back";
    case "reseeded":
      return "The face-down cards were shuffled again";
    case "tokenReissued":
      return `The seat of ${name(it.value.seat)} may have changed hands`;
    case "matchEnded":
      return it.value.outcome && verdictOf(it.value.outcome, name);
  }
}

export function verdictOf({ status, ranks }: v1.Outcome, name: Names): string {
  if (status === v1.MatchStatus.ABORTED) return "The match was called off";
  if (status === v1.MatchStatus.EXPIRED) return "The match was abandoned";
  const winners = range(ranks.length).filter((seat) => ranks[seat] === Math.min(...ranks));
  return `${listed(winners.map(name))} ${winners.length > 1 ? "tied for first" : "won"}`;
}
