/** The matches that this browser has a seat in or hosts, private ones too. */

import { timestampMs } from "@bufbuild/protobuf/wkt";
import type * as v1 from "cardhall-client/v1";
import { type ComponentChildren, createContext } from "preact";
import { useEffect, useState } from "preact/hooks";
import { client, useStream } from "../server";
import { useTurnTitle } from "../shell/turn-title";
import { endedMatch, matchIdsWith, targetFor, useStored } from "../storage";

export interface OwnTable {
  match: v1.Match;
  update: v1.Update;
}

export interface PlayedMatch {
  matchId: string;
  gameId: string;
  createMs: number;
  hasResult: boolean;
}

/** Every unfinished one: those that wait for this player first, and then the newest. */
export const OwnTables = createContext<OwnTable[]>([]);

export function isOwnTurn({ update }: OwnTable): boolean {
  return update.legalMoves.length > 0;
}

/** Follows them for as long as it is shown, and says in the tab's title when one is waiting. */
export function FollowOwnTables({ children }: { children: ComponentChildren }) {
  const targets = useStored(unfinishedTargets).split(" ").filter(Boolean);
  const [latest, setLatest] = useState<Record<string, OwnTable>>({});
  const tables = targets
    .flatMap((target) => latest[target] ?? [])
    .sort((a, b) => +isOwnTurn(b) - +isOwnTurn(a) || createMsOf(b.match) - createMsOf(a.match));
  useTurnTitle(tables.some(isOwnTurn));
  return (
    <OwnTables.Provider value={tables}>
      {targets.map((target) => (
        <Follower
          key={target}
          target={target}
          onChange={(table) => setLatest((all) => ({ ...all, [target]: table }))}
        />
      ))}
      {children}
    </OwnTables.Provider>
  );
}

/** Those that it had a seat in and that have a result, newest first. */
export function usePlayedMatches(): PlayedMatch[] {
  const stored = () => matchIdsWith("seat").flatMap((id) => endedMatch(id).get() || []);
  const all: PlayedMatch[] = JSON.parse(useStored(() => `[${stored().sort()}]`));
  return all.filter(({ hasResult }) => hasResult).sort((a, b) => b.createMs - a.createMs);
}

function unfinishedTargets(): string {
  const ids = new Set([...matchIdsWith("seat"), ...matchIdsWith("owner")]);
  const unfinished = [...ids].filter((id) => !endedMatch(id).get());
  return unfinished.sort().map(targetFor).join(" ");
}

// An error is not shown: it means that the match was deleted, or its seat was given away.
function Follower({ target, onChange }: { target: string; onChange: (table: OwnTable) => void }) {
  const { value } = useStream((signal) => followUntilOver(target, signal), []);
  useEffect(() => value && onChange(value), [value]);
  return null;
}

async function* followUntilOver(target: string, signal: AbortSignal): AsyncGenerator<OwnTable> {
  let match = await client.getMatch(target, { signal });
  if (!match.outcome) {
    for await (const update of client.watch(target, { after: "now", signal })) {
      const { moveNumber, outcome } = update;
      const seats = update.seats.length ? update.seats : match.seats;
      match = { ...match, seats, moveNumber, outcome };
      if (!outcome) yield { match, update };
    }
  }
  const { matchId, gameId, outcome } = match;
  const hasResult = Boolean(outcome?.ranks.length);
  const played: PlayedMatch = { matchId, gameId, createMs: createMsOf(match), hasResult };
  endedMatch(matchId).set(JSON.stringify(played));
}

export function createMsOf({ createTime }: v1.Match): number {
  return createTime ? timestampMs(createTime) : 0;
}
