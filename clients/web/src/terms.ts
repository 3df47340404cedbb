/** The terms on which this page opens tables. */

import { type Duration, durationFromMs, durationMs } from "@bufbuild/protobuf/wkt";
import type { Drawing } from "./games/drawing";
import { playerName } from "./wallet";

export const HOUSE_BOT = "greedy";

export const me = () => ({ name: playerName.get().trim() });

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

export function timingFor(drawing: Drawing, paceMs = STEADY_MS, clock?: ClockChoice) {
  return {
    botPace: durationFromMs(paceMs),
    // With no clock to stop, the page itself holds the end of a round until it has been read.
    roundPause: durationFromMs(clock && drawing.roundEnd ? READING_MS : paceMs),
    moveLimit: clock && durationFromMs(1000 * clock.moveSeconds),
    timeBank: clock && durationFromMs(1000 * clock.bankSeconds),
  };
}

export function millisecondsOf(duration?: Duration): number {
  return duration ? durationMs(duration) : 0;
}
