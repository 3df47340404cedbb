/** A finished match to look through, from the server's store or from a file. */

import type { MessageInitShape } from "@bufbuild/protobuf";
import * as v1 from "cardhall-client/v1";
import { rendererOf } from "../games";
import type { GameRenderer } from "../games/renderer";
import { client } from "../server";
import { saveTokens, targetFor, tokenFor } from "../storage";
import type { MatchEvent } from "../table/table-state";
import type { LogFile } from "./log-file";

const logs = v1.LogService.method;

export type Vantage = MessageInitShape<typeof v1.VantageSchema>;

export interface Recording {
  match: v1.Match;
  renderer: GameRenderer;
  /** By move number, what led to that position from the one before. */
  steps: MatchEvent[][];
  /** Whether a link can lead to it. */
  stored: boolean;
  position(vantage: Vantage, signal: AbortSignal): Promise<v1.Update | undefined>;
  review(fromMove: number, signal: AbortSignal): Promise<v1.ReviewMatchResponse>;
  /** Makes sure that the server has it, which a fork needs. */
  store(): Promise<void>;
}

export async function storedRecording(matchId: string, signal: AbortSignal): Promise<Recording> {
  const token = tokenFor(matchId);
  const match = await client.getMatch(targetFor(matchId), { signal });
  const entries = await entriesOf({ matchId }, signal, token);
  return {
    ...recordedSteps(match, entries),
    stored: true,
    position: async (vantage, signal) =>
      (await client.call(logs.getPosition, { matchId, vantage }, { token, signal })).update,
    review: (fromMove, signal) =>
      client.call(logs.reviewMatch, { matchId, fromMove }, { token, signal }),
    store: async () => {},
  };
}

export async function fileRecording(
  file: LogFile,
  { logId, match }: v1.FileMatch,
  signal: AbortSignal,
): Promise<Recording> {
  if (!match) throw new Error("that part of the file is damaged");
  const entries = await file.retrying(() => entriesOf({ logId }, signal));
  return {
    ...recordedSteps(match, entries),
    stored: false,
    position: (vantage, signal) =>
      file.retrying(
        async () => (await client.call(logs.replayLog, { logId, vantage }, { signal })).update,
      ),
    review: (fromMove, signal) =>
      file.retrying(() => client.call(logs.reviewMatch, { logId, fromMove }, { signal })),
    async store() {
      const { invitationCodes } = await file.retrying(() =>
        client.call(logs.importLogs, { logId }),
      );
      saveTokens(match.matchId, { invitation: invitationCodes[match.matchId] });
    },
  };
}

async function entriesOf(
  named: { matchId?: string; logId?: string },
  signal: AbortSignal,
  token?: string,
): Promise<v1.LogEntry[]> {
  let entries: v1.LogEntry[] = [];
  const finished = () => entries.at(-1)?.kind.case === "end";
  const request = () => ({ ...named, includeDescriptions: true });
  for await (const { log } of client.stream(logs.getLog, request, { token, signal, finished })) {
    // A stream that is opened again starts again, with the header.
    entries = [...(log?.header ? [] : entries), ...(log?.entries ?? [])];
  }
  return entries;
}

function recordedSteps(match: v1.Match, entries: v1.LogEntry[]) {
  if (!entries.some(({ kind }) => kind.case === "start")) {
    throw new Error("this match never started, so there is nothing to replay");
  }
  const steps: MatchEvent[][] = [[]];
  for (const { kind, events } of entries) {
    if (kind.case === "move") steps.push([{ case: "moveMade", value: kind.value }]);
    const step = steps.at(-1);
    if (kind.case === "forfeit") step?.push({ case: "seatForfeited", value: kind.value });
    if (kind.case === "reseed") step?.push({ case: "reseeded", value: kind.value });
    if (kind.case === "end") step?.push({ case: "matchEnded", value: kind.value });
    for (const value of events) step?.push({ case: "gameEvent", value });
  }
  return { match, renderer: rendererOf(match.gameId), steps };
}
