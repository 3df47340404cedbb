import type { MessageInitShape } from "@bufbuild/protobuf";
import { durationFromMs } from "@bufbuild/protobuf/wkt";
import { type Bot, Turns, unlessOvertaken } from "./bots.js";
import { type Abortable, type CallOptions, Connection } from "./connection.js";
import { endedEarly } from "./errors.js";
import { isWhole, joined } from "./logs.js";
import {
  type Choice,
  choiceOf,
  gameOptions,
  locate,
  type Occupant,
  type Options,
  type PlayerInit,
  seating,
  type Target,
} from "./requests.js";
import * as v1 from "./v1/index.js";

const matches = v1.MatchService.method;
const logs = v1.LogService.method;
const tournaments = v1.TournamentService.method;

export type Filter = MessageInitShape<typeof v1.MatchFilterSchema>;

interface TableOptions extends Abortable {
  options?: Options;
  timing?: MessageInitShape<typeof v1.TimingSchema>;
}

export interface CreateOptions extends TableOptions {
  private?: boolean;
  labels?: Record<string, string>;
  seed?: string;
}

export interface QuickMatchOptions extends TableOptions {
  seats?: number;
  /** How long to wait for others before bots fill the table. */
  waitMs?: number;
}

export interface WatchOptions extends Abortable {
  /** The last sequence number already seen, or "now" to skip the history. */
  after?: number | "now";
  /** One update for each move, to animate from. */
  eachMove?: boolean;
}

export interface PlayOptions extends Abortable {
  /** Is given every update, whether or not the bot must move. */
  onUpdate?: (update: v1.Update) => void;
}

export interface TournamentOptions extends PlayOptions {
  /** The most matches to be dealt at once. Their clocks all run together. Unset means 1. */
  capacity?: number;
  /** Have the server make each move that is the only legal one. */
  forcedMoves?: boolean;
}

export interface LogOptions extends Abortable {
  playerIds?: boolean;
}

/** A Cardhall server. Calls are retried and streams resumed, and no move is made twice. */
export class Client extends Connection {
  async listGames(options?: Abortable): Promise<v1.Game[]> {
    return (await this.call(v1.GameService.method.listGames, {}, options)).games;
  }

  /** `seats` is how many to leave open, or who is to sit in each. */
  async createMatch(
    gameId: string,
    seats: number | readonly Occupant[],
    { options, signal, ...rest }: CreateOptions = {},
  ): Promise<v1.NewMatch> {
    const table =
      typeof seats === "number" ? { seatCount: seats } : { seating: seats.map(seating) };
    const request = { gameId, ...table, ...rest, options: gameOptions(gameId, options) };
    return present((await this.call(matches.createMatch, request, { signal })).match);
  }

  async joinMatch(
    match: Target,
    player: PlayerInit = {},
    { seat, signal }: { seat?: number } & Abortable = {},
  ): Promise<v1.SeatAccess> {
    const { matchId, token } = locate(match);
    const request = { matchId, seat, occupant: { case: "player", value: player } as const };
    return present((await this.call(matches.joinMatch, request, { token, signal })).seat);
  }

  /** A seat at the next table of a game. */
  async quickMatch(
    gameId: string,
    player: PlayerInit = {},
    { seats, options, timing, waitMs, signal }: QuickMatchOptions = {},
  ): Promise<v1.SeatAccess> {
    const request = {
      gameId,
      player,
      timing,
      seatCount: seats,
      options: gameOptions(gameId, options),
      wait: waitMs === undefined ? undefined : durationFromMs(waitMs),
    };
    return present((await this.call(matches.quickMatch, request, { signal })).seat);
  }

  async getMatch(match: Target, { signal }: Abortable = {}): Promise<v1.Match> {
    const { matchId, token } = locate(match);
    return present((await this.call(matches.getMatch, { matchId }, { token, signal })).match);
  }

  /** Newest first. Pages are fetched as they are needed. */
  async *listMatches(filter: Filter = {}, options?: Abortable): AsyncGenerator<v1.Match, void> {
    let pageToken = "";
    do {
      const page = await this.call(matches.listMatches, { filter, pageToken }, options);
      yield* page.matches;
      pageToken = page.nextPageToken;
    } while (pageToken);
  }

  /** The public matches with an open seat, now and whenever they change. */
  async *watchLobby(gameId = "", { signal }: Abortable = {}): AsyncGenerator<v1.Match[], void> {
    const endless = { signal, finished: () => false };
    for await (const lobby of this.stream(matches.watchLobby, () => ({ gameId }), endless)) {
      yield lobby.matches;
    }
  }

  /** Answers an update with a move. */
  async submit(
    seat: Target,
    { matchId, moveNumber }: v1.Update,
    choice: Choice,
    { signal }: Abortable = {},
  ): Promise<v1.SubmitMoveResponse> {
    const request = { matchId, moveNumber, choice: choiceOf(choice) };
    return this.call(matches.submitMove, request, { token: locate(seat).token, signal });
  }

  /** Updates to the end of the match, with each event once. */
  async *watch(
    match: Target,
    { after = 0, eachMove, signal }: WatchOptions = {},
  ): AsyncGenerator<v1.Update, void> {
    const { matchId, token } = locate(match);
    const request = () => {
      const start: v1.WatchOptions["start"] =
        after === "now"
          ? { case: "fromNow", value: true }
          : { case: "afterSequence", value: after };
      return { matchId, options: { start, eachMove } };
    };
    const untilOutcome = { token, signal, finished: () => false };
    for await (const { update } of this.stream(matches.watchMatch, request, untilOutcome)) {
      if (!update) continue;
      after = update.sequence ?? after;
      yield update;
      if (update.outcome) return;
    }
  }

  /** Has a bot play a seat to the end of its match. Any number of these may run at once. */
  async play(bot: Bot, seat: Target, { onUpdate, signal }: PlayOptions = {}): Promise<v1.Outcome> {
    const turns = new Turns();
    for await (const update of this.watch(seat, { signal })) {
      onUpdate?.(update);
      if (update.outcome) return update.outcome;
      if (update.seat === undefined) throw new TypeError("a bot needs a seat's token to play");
      const turn = turns.after(update);
      if (turn) await this.submit(seat, turn, await bot(turn), { signal }).catch(unlessOvertaken);
    }
    throw endedEarly();
  }

  /** Has a bot play every match that an entrant is dealt. Gives the server's last word. */
  async playTournament(
    bot: Bot,
    token: string,
    { capacity, forcedMoves, onUpdate, signal }: TournamentOptions = {},
  ): Promise<v1.EnterTournamentResponse> {
    // One seat's failure ends the others, and is thrown from the stream.
    const all = new AbortController();
    const either = signal ? AbortSignal.any([signal, all.signal]) : all.signal;
    const playing = new Set<string>();
    const request = () => ({ capacity, forcedMoves });
    const untilOver = { token, signal: either, finished: () => false };
    try {
      for await (const news of this.stream(tournaments.enterTournament, request, untilOver)) {
        if (news.over) return news;
        for (const seat of news.seats) {
          if (playing.has(seat.token)) continue;
          playing.add(seat.token);
          // A signal each, since Node warns when one has many listeners.
          this.play(bot, seat, { onUpdate, signal: AbortSignal.any([either]) }).then(
            () => playing.delete(seat.token),
            (error) => all.abort(error),
          );
        }
      }
      throw endedEarly();
    } finally {
      all.abort();
    }
  }

  /** A tournament with its standings, as it changes, until it is over. */
  async *watchTournament(
    tournamentId: string,
    options?: CallOptions,
  ): AsyncGenerator<v1.Tournament, void> {
    const untilOver = { ...options, finished: () => false };
    const request = () => ({ tournamentId });
    for await (const { tournament } of this.stream(
      tournaments.watchTournament,
      request,
      untilOver,
    )) {
      if (!tournament) continue;
      yield tournament;
      if (tournament.endTime) return;
    }
  }

  /** The whole log of a match that is over. */
  async getLog(match: Target, { playerIds, signal }: LogOptions = {}): Promise<v1.Log> {
    const { matchId, token } = locate(match);
    const request = () => ({ matchId, includePlayerIds: playerIds });
    let log: v1.Log | undefined;
    const options = { token, signal, finished: () => isWhole(log) };
    for await (const stretch of this.stream(logs.getLog, request, options)) {
      log = joined(log, stretch.log);
    }
    return present(log);
  }

  /** The whole log of each match that is over and passes the filter, newest first. */
  async *exportLogs(
    filter: Filter = {},
    { playerIds, signal }: LogOptions = {},
  ): AsyncGenerator<v1.Log, void> {
    let resumeToken = "";
    let log: v1.Log | undefined;
    const request = () => ({ filter, resumeToken, includePlayerIds: playerIds });
    for await (const stretch of this.stream(logs.exportLogs, request, { signal })) {
      log = joined(log, stretch.log);
      if (!stretch.resumeToken) continue;
      resumeToken = stretch.resumeToken;
      yield present(log);
    }
  }
}

/** Protobuf cannot say that a field is always set. */
function present<T>(field: T | undefined): T {
  if (field === undefined) throw new TypeError("the server's answer is missing its content");
  return field;
}
