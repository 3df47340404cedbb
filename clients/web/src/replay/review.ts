/** Fetching a match's review, which the server gives a few choices at a time. */

import type * as v1 from "cardhall-client/v1";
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
