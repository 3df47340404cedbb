/** A finished match to look through, from the server's store or from a file. */

import type { MessageInitShape } from "@bufbuild/protobuf";
import * as v1 from "cardhall-client/v1";
import { rendererOf } from "../games";
import type { GameRenderer } from "../games/renderer";
import { client } from "../server";
import { apiKey, targetFor, tokenFor } from "../storage";
import { eventsOf, type MatchEvent } from "../table/table-state";
import type { LogFile } from "./log-file";

const logs = v1.LogService.method;

export type Vantage = MessageInitShape<typeof v1.VantageSchema>;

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
  const { history, ownSeat } = match.hidesCards
    ? await watchedHistory(targetFor(matchId), signal)
    : { history: await loggedHistory({ matchId }, signal, token), ownSeat: undefined };
  return {
    ...recordedSteps(match, history),
    stored: true,
    ownSeat,
    position: async (vantage, signal) =>
      (await client.call(logs.getPosition, { matchId, vantage }, { token, signal })).update,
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
  const history = await file.retrying(() => loggedHistory({ logId }, signal));
  return {
    ...recordedSteps(match, history),
    stored: false,
    position: (vantage, signal) =>
      file.retrying(
        async () => (await client.call(logs.replayLog, { logId, vantage }, { signal })).update,
      ),
    review: (fromMove, signal) =>
      file.retrying(() => client.call(logs.reviewMatch, { logId, fromMove }, { signal })),
    fork: (request) => file.retrying(() => client.call(logs.forkMatch, { ...request, logId })),
  };
}

/** What this browser was shown at the table, or would have been. */
async function watchedHistory(target: string, signal: AbortSignal) {
  const updates: v1.Update[] = [];
  for await (const update of client.watch(target, { signal })) updates.push(update);
  return { history: updates.flatMap(eventsOf), ownSeat: updates[0]?.seat };
}

async function loggedHistory(
  named: { matchId?: string; logId?: string },
  signal: AbortSignal,
  token?: string,
): Promise<MatchEvent[]> {
  let entries: v1.LogEntry[] = [];
  const finished = () => entries.at(-1)?.kind.case === "end";
  const request = () => ({ ...named, includeDescriptions: true });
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
