/** The settings with which this page creates matches. */

import { type Duration, durationFromMs, durationMs } from "@bufbuild/protobuf/wkt";
import type * as v1 from "cardhall-client/v1";
import type { GameRenderer } from "./games/renderer";
import { seatCountsOf } from "./shell/catalog";
import { playerName, skipsForcedMoves } from "./storage";
import { range } from "./text";

const USUAL_SEATS = 3;

export const defaultBotOf = (renderer: GameRenderer) => renderer.defaultBot ?? "greedy";

/** The bots that join a player who has chosen nothing. */
export function usualOpponents(game: v1.Game, renderer: GameRenderer): string[] {
  const seats = seatCountsOf(game).find((count) => count >= USUAL_SEATS) ?? game.maxSeats;
  return range(seats - 1).map(() => defaultBotOf(renderer));
}

export const localPlayer = () => ({
  name: playerName.get().trim(),
  forcedMoves: Boolean(skipsForcedMoves.get()),
});

export const STEADY_MS = 1000;
export const PACES = [
  [1800, "Relaxed"],
  [STEADY_MS, "Steady"],
  [350, "Brisk"],
  [0, "Instant"],
] as const;

export interface ClockChoice {
  moveSeconds: number;
  bankSeconds: number;
}

export const CLOCKS: [ClockChoice | undefined, string][] = [
  [undefined, "None"],
  [{ moveSeconds: 60, bankSeconds: 0 }, "1 min a move"],
  [{ moveSeconds: 20, bankSeconds: 120 }, "20 s a move + 2 min"],
  [{ moveSeconds: 5, bankSeconds: 60 }, "5 s a move + 1 min"],
];

const READING_MS = 8000;

export function timingFor(renderer: GameRenderer, paceMs = STEADY_MS, clock?: ClockChoice) {
  return {
    botPace: durationFromMs(paceMs),
    // With no clock to stop, the page itself holds the end of a round until it has been read.
    roundPause: durationFromMs(clock && renderer.roundEnd ? READING_MS : paceMs),
    moveLimit: clock && durationFromMs(1000 * clock.moveSeconds),
    timeBank: clock && durationFromMs(1000 * clock.bankSeconds),
  };
}

export function millisecondsOf(duration?: Duration): number {
  return duration ? durationMs(duration) : 0;
}

export function maxTimeoutsOf(timing?: v1.Timing): number {
  return timing?.maxTimeouts ?? 3;
}

/** Such as "20 s a move + 2 min". Empty if there is no clock. */
export function describeClock(timing?: v1.Timing): string {
  const [moveMs, bankMs] = [timing?.moveLimit, timing?.timeBank].map(millisecondsOf);
  const bank = bankMs && `${formatSpan(bankMs)}${moveMs ? "" : " for the match"}`;
  return [moveMs && `${formatSpan(moveMs)} a move`, bank].filter(Boolean).join(" + ");
}

function formatSpan(ms: number): string {
  if (ms % 3_600_000 === 0) return `${ms / 3_600_000} h`;
  return ms % 60_000 === 0 ? `${ms / 60_000} min` : `${ms / 1000} s`;
}

/** Hints are for playing against bots alone. */
export function tableRulesFor(playerCount: number) {
  return { hints: playerCount === 1 };
}
