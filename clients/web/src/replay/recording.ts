/** A finished match to look through, from the server's store or from a file. */

import type { MessageInitShape } from "@bufbuild/protobuf";
import * as v1 from "cardhall-client/v1";
import { drawingOf } from "../games";
import type { Drawing } from "../games/drawing";
import { client } from "../server";
import type { Happening } from "../table/story";
import { keep, targetFor, tokenFor } from "../wallet";
import type { LogFile } from "./log-file";

const logs = v1.LogService.method;

export type Vantage = MessageInitShape<typeof v1.VantageSchema>;

export interface Recording {
  match: v1.Match;
  drawing: Drawing;
  /** By move number, what led to that position from the one before. */
  steps: Happening[][];
  /** Whether a link can lead to it. */
  stored: boolean;
  position(vantage: Vantage, signal: AbortSignal): Promise<v1.Update | undefined>;
  /** Makes sure that the server has it, which a fork needs. */
  store(): Promise<void>;
}

export async function storedRecording(matchId: string, signal: AbortSignal): Promise<Recording> {
  const token = tokenFor(matchId);
  const match = await client.getMatch(targetFor(matchId), { signal });
  const { entries } = await client.getLog(targetFor(matchId), { signal });
  return {
    ...outline(match, entries),
    stored: true,
    position: async (vantage, signal) =>
      (await client.call(logs.getPosition, { matchId, vantage }, { token, signal })).update,
    store: async () => {},
  };
}

export async function fileRecording(log: LogFile, signal: AbortSignal): Promise<Recording> {
  const file = new TextEncoder().encode(log.lines.join("\n"));
  // The server verifies the log, so its entries are read only once it has answered.
  const { match } = await client.call(logs.replayLog, { file }, { signal });
  if (!match) throw new Error("the server found no match in the file");
  return {
    ...outline(match, log.entries()),
    stored: false,
    position: async (vantage, signal) =>
      (await client.call(logs.replayLog, { file, vantage }, { signal })).update,
    async store() {
      const { invitationCodes } = await client.call(logs.importLogs, { file });
      keep(match.matchId, { invitation: invitationCodes[match.matchId] });
    },
  };
}

function outline(match: v1.Match, entries: v1.LogEntry[]) {
  if (!entries.some(({ kind }) => kind.case === "start")) {
    throw new Error("this match never started, so there is nothing to replay");
  }
  const steps: Happening[][] = [[]];
  for (const { kind, events } of entries) {
    if (kind.case === "move") steps.push([{ case: "moveMade", value: kind.value }]);
    const step = steps.at(-1);
    if (kind.case === "forfeit") step?.push({ case: "seatForfeited", value: kind.value });
    if (kind.case === "reseed") step?.push({ case: "reseeded", value: kind.value });
    if (kind.case === "end") step?.push({ case: "matchEnded", value: kind.value });
    for (const value of events) step?.push({ case: "gameEvent", value });
  }
  return { match, drawing: drawingOf(match.gameId), steps };
}
