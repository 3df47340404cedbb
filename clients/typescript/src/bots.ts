import { CardhallError, type Reason } from "./errors.js";
import type { Choice } from "./requests.js";
import type { Event, LegalMove, Seat, Update } from "./v1/index.js";

/** An update in which a bot must move, with every event since its last one. */
export type Turn = Update & { legalMoves: [LegalMove, ...LegalMove[]] };
export type Bot = (turn: Turn) => Choice | Promise<Choice>;

// The match went on without the move, and an update says how.
const OVERTAKEN: Reason[] = ["STALE_MOVE", "TIMED_OUT", "SEAT_FORFEITED", "MATCH_OVER"];

export function unlessOvertaken(error: unknown): void {
  if (!(error instanceof CardhallError && OVERTAKEN.includes(error.reason))) throw error;
}

/** Gathers one seat's updates into turns, and gives each turn once. */
export class Turns {
  #events: Event[] = [];
  #seats: Seat[] = [];
  #asked = -1;

  after(update: Update): Turn | undefined {
    const moveNumber = update.moveNumber ?? 0;
    this.#events.push(...update.events);
    if (update.seats.length > 0) this.#seats = [...update.seats];
    if (update.legalMoves.length === 0 || moveNumber <= this.#asked) return undefined;
    this.#asked = moveNumber;
    return { ...update, events: this.#events.splice(0), seats: this.#seats.splice(0) } as Turn;
  }
}
