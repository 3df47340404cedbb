import { CardhallError, cameTooLate } from "./errors.js";
import type { Choice } from "./requests.js";
import type { Event, LegalMove, Seat, Update } from "./v1/index.js";

/** An update in which a bot must move, with the game, its options, and every new event. */
export type Turn = Update & { legalMoves: [LegalMove, ...LegalMove[]] };
export type Bot = (turn: Turn) => Choice | Promise<Choice>;

export const TOKEN_WAS_FETCHED =
  "the tournament's owner has obtained this entrant's token, which shows its cards";
export const SEATS_WERE_HANDED_OVER =
  "another program with this entrant's token was sent its running matches; " +
  "unless that was an earlier run of this bot, somebody has seen its cards";

export function unlessLate(error: unknown): void {
  if (!(error instanceof CardhallError && cameTooLate(error))) throw error;
}

/** A tournament goes on without a match that was deleted, or lost in a failover. */
export function unlessMatchIsGone(error: unknown): void {
  if (!(error instanceof CardhallError && error.reason === "UNKNOWN_MATCH")) throw error;
}

/** Gathers one seat's updates into turns, and gives each turn once. */
export class Turns {
  #events: Event[] = [];
  #seats: Seat[] = [];
  #game: Partial<Update> = {};
  #asked = -1;

  /** Whether the update asks for a move that the bot has been asked for. */
  wasGiven(update: Update): boolean {
    return update.legalMoves.length > 0 && (update.moveNumber ?? 0) <= this.#asked;
  }

  /** A bot that has fallen behind skips the updates that a later move has overtaken. */
  after(update: Update, isOvertaken = false): Turn | undefined {
    this.#events.push(...update.events);
    if (update.seats.length > 0) this.#seats = [...update.seats];
    const { gameId, rulesVersion, options } = update;
    if (gameId) this.#game = { gameId, rulesVersion, options };
    if (update.legalMoves.length === 0 || this.wasGiven(update) || isOvertaken) return undefined;
    this.#asked = update.moveNumber ?? 0;
    return {
      ...update,
      ...this.#game,
      events: this.#events.splice(0),
      seats: this.#seats.splice(0),
    } as Turn;
  }
}
