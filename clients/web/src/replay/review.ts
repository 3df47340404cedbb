/** Fetching a match's review, which the server gives a few choices at a time. */

import type * as v1 from "cardhall-client/v1";
import type { Names } from "../names";
import { delay, reasonOf, useStream } from "../server";
import type { Recording } from "./recording";

const OVER_THE_LIMIT_WAIT_MS = 5000;

export interface Review {
  /** The real choices reviewed so far, in order. */
  moves: v1.ReviewedMove[];
  /** The move that it has reached. Undefined once it is complete. */
  reached?: number;
  error?: unknown;
}

export interface ReviewProps {
  /** Those of the seat being viewed, or else of every seat. */
  choices: v1.ReviewedMove[];
  name: Names;
  move: number;
  last: number;
  onSeek: (move: number) => void;
}

export function mistakesAmong(choices: v1.ReviewedMove[]): v1.ReviewedMove[] {
  return choices.filter(({ mistake }) => mistake);
}

export function costOf({ cost = 0, standardError = 0 }: { cost?: number; standardError?: number }) {
  return `${cost < 0 ? "−" : ""}${Math.abs(cost).toFixed(2)} ± ${standardError.toFixed(2)}`;
}

/** Undefined until it is wanted, since a review keeps the server busy for a while. */
export function useReview(recording: Recording, wanted: boolean): Review | undefined {
  const { value, error } = useStream(
    async function* (signal) {
      if (wanted) yield* reviewOf(recording, signal);
    },
    [recording, wanted],
  );
  return wanted ? { ...(value ?? { moves: [], reached: 0 }), error } : undefined;
}

async function* reviewOf(recording: Recording, signal: AbortSignal): AsyncIterable<Review> {
  let moves: v1.ReviewedMove[] = [];
  let reached: number | undefined = 0;
  while (reached !== undefined && !signal.aborted) {
    try {
      const page: v1.ReviewMatchResponse = await recording.review(reached, signal);
      moves = [...moves, ...page.moves];
      reached = page.nextMove;
      yield { moves, reached };
    } catch (error) {
      if (reasonOf(error) !== "LIMIT_EXCEEDED") throw error;
      await delay(OVER_THE_LIMIT_WAIT_MS);
    }
  }
}
