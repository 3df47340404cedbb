import { create, equals, type MessageInitShape } from "@bufbuild/protobuf";
import { durationFromMs, type Timestamp } from "@bufbuild/protobuf/wkt";
import {
  type Bot,
  SEATS_WERE_HANDED_OVER,
  TOKEN_WAS_FETCHED,
  Turns,
  unlessLate,
  unlessMatchIsGone,
} from "./bots.js";
import { type Abortable, type CallOptions, Connection, randomId } from "./connection.js";
import { CardhallError, endedEarly } from "./errors.js";
import { isWhole, joined } from "./logs.js";
import { Queue } from "./queue.js";
import {
  type Choice,
  gameOptions,
  locate,
  moveRequest,
  type Occupant,
  type Options,
  type PlayerInit,
  seating,
  type Target,
  withNumber,
} from "./requests.js";
import type { WatchResponse } from "./shared-transport.js";
import * as v1 from "./v1/index.js";

const matches = v1.MatchService.method;
const feeds = v1.FeedService.method;
const logs = v1.LogService.method;
const tournaments = v1.TournamentService.method;

export type Filter = MessageInitShape<typeof v1.MatchFilterSchema>;

interface TableOptions extends Abortable {
  options?: Options;
  timing?: MessageInitShape<typeof v1.TimingSchema>;
  tableRules?: MessageInitShape<typeof v1.TableRulesSchema>;
  private?: boolean;
  labels?: Record<string, string>;
}

export interface CreateOptions extends TableOptions {
  seed?: string;
}

export interface QuickMatchOptions extends TableOptions {
  seats?: number;
  /** How long to wait for others before bots fill the table. */
  waitMs?: number;
  /** Meet only players that the same API key seats in the pool of this name. */
  pool?: string;
  /** Meet only players with a rating near this one. Pass the seat to `waitForStart`. */
  rating?: number | MessageInitShape<typeof v1.RatingSchema>;
  noBots?: boolean;
}

export interface ListOptions extends Abortable {
  /** Unset means the newest first. */
  order?: v1.ListMatchesRequest_Order;
}

export interface WatchOptions extends Abortable {
  /** The last sequence number already seen, or "now" to skip the history. */
  after?: number | "now";
  /** One update for each move, to animate from. */
  eachMove?: boolean;
  /** Give each view, move, game event and result a `description`, to show any game from. */
  includeDescriptions?: boolean;
}

export interface WatchManyOptions extends Omit<WatchOptions, "after"> {
  /** "now" to skip the histories, or the last sequence number already seen of each match. */
  after?: "now" | ((match: Target) => number);
  /** Is told of a match that cannot be watched, and the others go on. Unset, it is thrown. */
  onError?: (match: Target, error: CardhallError) => void;
}

export interface PlayOptions extends Abortable, Pick<WatchOptions, "includeDescriptions"> {
  /** Is given every update, whether or not the bot must move. */
  onUpdate?: (update: v1.Update) => void;
}

export interface TournamentOptions extends PlayOptions {
  /** The most matches to be dealt at once. Their clocks all run together. Unset means 1. */
  capacity?: number;
  /** Have the server make each move that is the only legal one. */
  forcedMoves?: boolean;
  /** In a ladder, each version of a bot has a rating of its own. */
  version?: string;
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
    { seats, options, waitMs, rating, signal, ...rest }: QuickMatchOptions = {},
  ): Promise<v1.SeatAccess> {
    const request = {
      gameId,
      player,
      ...rest,
      rating: typeof rating === "number" ? { value: rating } : rating,
      seatCount: seats,
      options: gameOptions(gameId, options),
      wait: waitMs === undefined ? undefined : durationFromMs(waitMs),
    };
    return present((await this.call(matches.quickMatch, request, { signal })).seat);
  }

  /** The seat in which a quick match begins. A rated player may be moved while waiting. */
  async waitForStart(seat: Target, { signal }: Abortable = {}): Promise<v1.SeatAccess> {
    const untilStart = { token: locate(seat).token, signal, finished: () => false };
    for await (const response of this.stream(matches.watchQuickMatch, () => ({}), untilStart)) {
      if (response.started) return present(response.seat);
    }
    throw endedEarly();
  }

  /** Stops waiting. It fails as MATCH_STARTED if the table has filled. */
  async cancelQuickMatch(seat: Target, { signal }: Abortable = {}): Promise<void> {
    await this.call(matches.cancelQuickMatch, {}, { token: locate(seat).token, signal });
  }

  /** Offers a rematch, or accepts one. With a seat's token, the answer has the new seat. */
  async rematch(match: Target, { signal }: Abortable = {}): Promise<v1.RematchResponse> {
    const { matchId, token } = locate(match);
    return this.call(matches.rematch, { matchId }, { token, signal });
  }

  /** The rematch, once it is offered and whenever it changes, until it starts. */
  async *watchRematch(
    match: Target,
    { signal }: Abortable = {},
  ): AsyncGenerator<v1.RematchOffer, void> {
    const { matchId, token } = locate(match);
    const untilStart = { token, signal, finished: () => false };
    const none = create(v1.RematchOfferSchema);
    let latest = none;
    for await (const { offer = none } of this.stream(
      matches.watchRematch,
      () => ({ matchId }),
      untilStart,
    )) {
      if (equals(v1.RematchOfferSchema, offer, latest)) continue; // As a heartbeat is.
      latest = offer;
      yield offer;
      if (offer.started) return;
    }
  }

  /** A seat's present token again, as for a second device. For whoever seated its player. */
  async getSeatToken(
    match: Target,
    seat: number,
    { signal }: Abortable = {},
  ): Promise<v1.SeatAccess> {
    const { matchId, token } = locate(match);
    return present(
      (await this.call(matches.getSeatToken, { matchId, seat }, { token, signal })).seat,
    );
  }

  /** What a built-in bot would play now, in a match whose table rules allow hints. */
  async getHint(
    seat: Target,
    { bot, signal }: { bot?: string } & Abortable = {},
  ): Promise<v1.LegalMove> {
    const { token } = locate(seat);
    const { move, number } = await this.call(matches.getHint, { bot }, { token, signal });
    return number === undefined ? present(move) : withNumber(present(move), number);
  }

  async resign(seat: Target, { signal }: Abortable = {}): Promise<void> {
    await this.call(matches.resign, {}, { token: locate(seat).token, signal });
  }

  /** Disqualifies a seat's player. For the match's owner. */
  async forfeitSeat(match: Target, seat: number, { signal }: Abortable = {}): Promise<void> {
    const { matchId, token } = locate(match);
    await this.call(matches.forfeitSeat, { matchId, seat }, { token, signal });
  }

  /** What has changed in the API key's matches since a cursor, until it has caught up. */
  async *readFeed(after = "", options?: Abortable): AsyncGenerator<v1.FeedItem, void> {
    for (;;) {
      const page = await this.call(feeds.readFeed, { after }, options);
      yield* page.items;
      if (page.caughtUp) return;
      after = page.cursor;
    }
  }

  /** The same, and then new items as they come. It never ends by itself. */
  async *watchFeed(after = "", { signal }: Abortable = {}): AsyncGenerator<v1.FeedItem, void> {
    const endless = { signal, finished: () => false };
    for await (const { items } of this.stream(feeds.watchFeed, () => ({ after }), endless)) {
      after = items.at(-1)?.cursor ?? after;
      yield* items;
    }
  }

  async getMatch(match: Target, { signal }: Abortable = {}): Promise<v1.Match> {
    const { matchId, token } = locate(match);
    return present((await this.call(matches.getMatch, { matchId }, { token, signal })).match);
  }

  /** Newest first. Pages are fetched as they are needed. */
  async *listMatches(
    filter: Filter = {},
    { order, signal }: ListOptions = {},
  ): AsyncGenerator<v1.Match, void> {
    let pageToken = "";
    do {
      const page = await this.call(matches.listMatches, { filter, order, pageToken }, { signal });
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
    update: v1.Update,
    choice: Choice,
    { signal }: Abortable = {},
  ): Promise<v1.SubmitMoveResponse> {
    const request = moveRequest(update, choice);
    return this.call(matches.submitMove, request, { token: locate(seat).token, signal });
  }

  /** Updates to the end of the match, with each event once. */
  async *watch(match: Target, options: WatchOptions = {}): AsyncGenerator<v1.Update, void> {
    for await (const { update } of this.#watch(match, options, false)) yield update;
  }

  /** The updates of many matches, on one stream, until all are over. Each names its match. */
  async *watchMany(
    matches: Iterable<Target>,
    { after, onError, signal, ...rest }: WatchManyOptions = {},
  ): AsyncGenerator<v1.Update, void> {
    const [updates, all] = [new Queue<v1.Update>(), new AbortController()];
    const follow = async (match: Target) => {
      const options = {
        ...rest,
        after: typeof after === "function" ? after(match) : after,
        signal: AbortSignal.any(signal ? [signal, all.signal] : [all.signal]),
      };
      try {
        for await (const { update } of this.#watch(match, options, true)) updates.push(update);
      } catch (error) {
        if (!(onError && error instanceof CardhallError)) throw error;
        onError(match, error);
      }
    };
    Promise.all(Array.from(matches, follow)).then(
      () => updates.close(),
      (error) => updates.fail(error),
    );
    try {
      yield* updates;
    } finally {
      all.abort();
    }
  }

  async *#watch(
    match: Target,
    {
      after = 0,
      eachMove,
      includeDescriptions,
      turnsOnly,
      signal,
    }: WatchOptions & { turnsOnly?: boolean },
    shared: boolean,
  ): AsyncGenerator<WatchResponse & { update: v1.Update }, void> {
    const { matchId, token } = locate(match);
    let afterTime: Timestamp | undefined; // By which the server can tell if a failover lost the event.
    const request = () => {
      const start: v1.WatchOptions["start"] =
        after === "now"
          ? { case: "fromNow", value: true }
          : { case: "afterSequence", value: after };
      return { matchId, options: { start, afterTime, eachMove, includeDescriptions, turnsOnly } };
    };
    const untilOutcome = { token, signal, shared, finished: () => false };
    for await (const response of this.stream(matches.watchMatch, request, untilOutcome)) {
      const { update } = response;
      // One with nothing new is a heartbeat.
      if (!update || update.events.length + update.seats.length === 0) continue;
      after = update.sequence ?? after;
      afterTime = update.events.at(-1)?.time ?? afterTime;
      yield { ...response, update };
      if (update.outcome) return;
    }
  }

  /**
   * Has a bot play a seat to the end of its match. Any number of these may run at once. They share
   * one stream, on which the moves that are ready together are sent together.
   */
  async play(bot: Bot, seat: Target, options: PlayOptions = {}): Promise<v1.Outcome> {
    for (;;) {
      try {
        return await this.#playFromStart(bot, seat, options);
      } catch (error) {
        // A failover has lost events that the bot was given, so it is told the match again.
        if (!(error instanceof CardhallError && error.reason === "BEYOND_END")) throw error;
      }
    }
  }

  async #playFromStart(
    bot: Bot,
    seat: Target,
    { onUpdate, includeDescriptions, signal }: PlayOptions,
  ): Promise<v1.Outcome> {
    const turns = new Turns();
    const asSeat = { token: locate(seat).token, signal };
    let answer: v1.SubmitMoveRequest | undefined;
    const options = { includeDescriptions, turnsOnly: !onUpdate, signal };
    for await (const { update, move, isOvertaken } of this.#watch(seat, options, true)) {
      onUpdate?.(update);
      if (update.outcome) return update.outcome;
      if (update.seat === undefined) throw new TypeError("a bot needs a seat's token to play");
      // The first update on each stream has the seats.
      const wasLost = update.seats.length > 0 && turns.wasGiven(update);
      const turn = turns.after(update, isOvertaken);
      if (turn) answer = moveRequest(turn, await bot(turn));
      if (!answer || !(turn || wasLost)) continue;
      // A lost move goes as a call, whose retries run out if the server cannot store it.
      if (turn && move) move(answer);
      else await this.call(matches.submitMove, answer, asSeat).catch(unlessLate);
    }
    throw endedEarly();
  }

  /** Has a bot play every match that an entrant is dealt. Gives the server's last response. */
  async playTournament(
    bot: Bot,
    token: string,
    { capacity, forcedMoves, version, signal, ...rest }: TournamentOptions = {},
  ): Promise<v1.EnterTournamentResponse> {
    // One seat's failure ends the others, and is thrown from the stream.
    const all = new AbortController();
    const either = signal ? AbortSignal.any([signal, all.signal]) : all.signal;
    const playing = new Set<string>();
    const programId = randomId();
    const request = () => ({ capacity, forcedMoves, version, programId });
    const untilOver = { token, signal: either, finished: () => false };
    let tokenFetches = 0;
    let handovers = 0;
    this.holdStreams(all.signal);
    try {
      for await (const response of this.stream(tournaments.enterTournament, request, untilOver)) {
        const count = response.tokenFetches?.count ?? 0;
        if (count > tokenFetches) console.warn(TOKEN_WAS_FETCHED);
        tokenFetches = count;
        if ((response.handovers?.count ?? 0) > handovers) console.warn(SEATS_WERE_HANDED_OVER);
        handovers = response.handovers?.count ?? 0;
        if (response.over) return response;
        for (const seat of response.seats) {
          if (playing.has(seat.token)) continue;
          playing.add(seat.token);
          // A signal each, since Node warns when one has many listeners.
          this.play(bot, seat, { ...rest, signal: AbortSignal.any([either]) })
            .catch(unlessMatchIsGone)
            .then(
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

  /** Starts an unrated match of a ladder's entrant against built-in bots, and gives its seats. */
  async startPractice(
    token: string,
    bots: string[] = [],
    { signal }: Abortable = {},
  ): Promise<v1.SeatAccess[]> {
    return (await this.call(tournaments.startPracticeMatch, { bots }, { token, signal })).seats;
  }

  /** Each rated version in a ladder, with its ratings over time. It takes an id or a token. */
  async ratingHistory(ladder: string, { signal }: Abortable = {}): Promise<v1.RatedVersion[]> {
    const [tournamentId, token] = ladder.includes(".") ? ["", ladder] : [ladder, undefined];
    const versions: v1.RatedVersion[] = [];
    let pageToken = "";
    do {
      const request = { tournamentId, pageToken };
      const page = await this.call(tournaments.listRatingHistory, request, { token, signal });
      versions.push(...page.versions);
      pageToken = page.nextPageToken;
    } while (pageToken);
    return versions;
  }

  /** The whole log of a match that is over. */
  async getLog(match: Target, { playerIds, signal }: LogOptions = {}): Promise<v1.Log> {
    // The key that made a match may see cards that stay hidden from its owner token.
    const byKey = this.hasKey && typeof match !== "string" && "ownerToken" in match;
    const { matchId, token } = locate(byKey ? match.matchId : match);
    const request = () => ({ matchId, includePlayerIds: playerIds });
    let log: v1.Log | undefined;
    const options = { token, signal, finished: () => isWhole(log) };
    for await (const chunk of this.stream(logs.getLog, request, options)) {
      log = joined(log, chunk.log);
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
    for await (const chunk of this.stream(logs.exportLogs, request, { signal })) {
      log = joined(log, chunk.log);
      if (!chunk.resumeToken) continue;
      resumeToken = chunk.resumeToken;
      yield present(log);
    }
  }
}

/** Protobuf cannot say that a field is always set. */
function present<T>(field: T | undefined): T {
  if (field === undefined) throw new TypeError("the server's answer is missing its content");
  return field;
}
