/** A finished match to look through, from the server's store or from a file. */

import type { MessageInitShape } from "@bufbuild/protobuf";
import type { WatchOptions } from "cardhall-client";
import * as v1 from "cardhall-client/v1";
import { descriptionsFor, rendererOf } from "../games";
import type { GameRenderer } from "../games/renderer";
import { client } from "../server";
import { apiKey, targetFor, tokenFor } from "../storage";
import { eventsOf, type MatchEvent } from "../table/table-state";
import type { LogFile } from "./log-file";

const logs = v1.LogService.method;

export type Vantage = Exclude<MessageInitShape<typeof v1.VantageSchema>, v1.Vantage>;

type ForkRequest = Exclude<MessageInitShape<typeof v1.ForkMatchRequestSchema>, v1.ForkMatchRequest>;

export interface Recording {
  match: v1.Match;
  renderer: GameRenderer;
  /** By move number, what led to that position from the one before. */
  steps: MatchEvent[][];
  /** Whether a link can lead to it. */
  stored: boolean;
  /** Where cards stay hidden, the seat whose view is open to this browser, if it has one. */
  ownSeat?: number;
  position(vantage: Vantage, signal: AbortSignal): Promise<v1.Update | undefined>;
  review(fromMove: number, signal: AbortSignal): Promise<v1.ReviewMatchResponse>;
  fork(request: ForkRequest): Promise<v1.ForkMatchResponse>;
}

export async function storedRecording(matchId: string, signal: AbortSignal): Promise<Recording> {
  const token = tokenFor(matchId);
  const match = await client.getMatch(targetFor(matchId), { signal });
  const described = descriptionsFor(match);
  const { history, ownSeat } = match.hidesCards
    ? await watchedHistory(targetFor(matchId), { ...described, signal })
    : {
        history: await loggedHistory({ matchId, ...described }, signal, token),
        ownSeat: undefined,
      };
  return {
    ...recordedSteps(match, history),
    stored: true,
    ownSeat,
    async position(vantage, signal) {
      const request = { matchId, vantage: { ...vantage, ...described } };
      return (await client.call(logs.getPosition, request, { token, signal })).update;
    },
    review: (fromMove, signal) =>
      client.call(logs.reviewMatch, { matchId, fromMove }, { token, signal }),
    // Where keys are needed, a match's own tokens may not fork it.
    fork: (request) =>
      client.call(
        logs.forkMatch,
        { ...request, matchId },
        { token: apiKey.get() ? undefined : token },
      ),
  };
}

export async function fileRecording(
  file: LogFile,
  { logId, match }: v1.FileMatch,
  signal: AbortSignal,
): Promise<Recording> {
  if (!match) throw new Error("that part of the file is damaged");
  const described = descriptionsFor(match);
  const history = await file.retrying(() => loggedHistory({ logId, ...described }, signal));
  return {
    ...recordedSteps(match, history),
    stored: false,
    async position(vantage, signal) {
      const request = { logId, vantage: { ...vantage, ...described } };
      return (await file.retrying(() => client.call(logs.replayLog, request, { signal }))).update;
    },
    review: (fromMove, signal) =>
      file.retrying(() => client.call(logs.reviewMatch, { logId, fromMove }, { signal })),
    fork: (request) => file.retrying(() => client.call(logs.forkMatch, { ...request, logId })),
  };
}

/** What this browser was shown at the table, or would have been. */
async function watchedHistory(target: string, options: WatchOptions) {
  const updates: v1.Update[] = [];
  for await (const update of client.watch(target, options)) updates.push(update);
  return { history: updates.flatMap(eventsOf), ownSeat: updates[0]?.seat };
}

async function loggedHistory(
  wanted: MessageInitShape<typeof v1.GetLogRequestSchema>,
  signal: AbortSignal,
  token?: string,
): Promise<MatchEvent[]> {
  let entries: v1.LogEntry[] = [];
  const finished = () => entries.at(-1)?.kind.case === "end";
  const request = () => wanted;
  for await (const { log } of client.stream(logs.getLog, request, { token, signal, finished })) {
    // A stream that is opened again starts again, with the header.
    entries = [...(log?.header ? [] : entries), ...(log?.entries ?? [])];
  }
  return entries.flatMap(({ kind, events }) => [
    ...eventsFor(kind),
    ...events.map((value): MatchEvent => ({ case: "gameEvent", value })),
  ]);
}

function eventsFor(kind: v1.LogEntry["kind"]): MatchEvent[] {
  if (kind.case === "start") return [{ case: "matchStarted", value: kind.value }];
  if (kind.case === "move") return [{ case: "moveMade", value: kind.value }];
  if (kind.case === "forfeit") return [{ case: "seatForfeited", value: kind.value }];
  if (kind.case === "reseed") return [{ case: "reseeded", value: kind.value }];
  return kind.case === "end" ? [{ case: "matchEnded", value: kind.value }] : [];
}

function recordedSteps(match: v1.Match, history: MatchEvent[]) {
  const start = history.findIndex((event) => event.case === "matchStarted");
  if (start < 0) {
    throw new Error("this match never started, so there is nothing to replay");
  }
  const steps: MatchEvent[][] = [[]];
  for (const event of history.slice(start + 1)) {
    if (event.case === "moveMade") steps.push([]);
    steps.at(-1)?.push(event);
  }
  return { match, renderer: rendererOf(match.gameId), steps };
}
