/** The matches that this browser has a seat in or hosts, private ones too. */

import { timestampMs } from "@bufbuild/protobuf/wkt";
import type * as v1 from "cardhall-client/v1";
import { type ComponentChildren, createContext } from "preact";
import { useEffect, useState } from "preact/hooks";
import { client, delay, POLL_MS, useStream } from "../server";
import { useTurnTitle } from "../shell/turn-title";
import { endedMatch, matchIdsWith, seenEnding, targetFor, useStored } from "../storage";

export interface OwnTable {
  match: v1.Match;
  update: v1.Update;
}

export interface PlayedMatch {
  matchId: string;
  gameId: string;
  createMs: number;
  hasResult: boolean;
  /** When this browser learnt of the ending. */
  learntMs?: number;
}

// For so long after an ending, its table is followed for the offer of a rematch.
const LINGER_MS = 30 * 60_000;
const MOST_LINGERING = 5;

/** Every unfinished one, and the latest to end: those that wait for this player first, and then the newest. */
export const OwnTables = createContext<OwnTable[]>([]);

export function isOwnTurn({ update }: OwnTable): boolean {
  return update.legalMoves.length > 0;
}

/** Follows them for as long as it is shown, and says in the tab's title when one is waiting. */
export function FollowOwnTables({ children }: { children: ComponentChildren }) {
  const targets = useStored(followedTargets).split(" ").filter(Boolean);
  const [latest, setLatest] = useState<Record<string, OwnTable | undefined>>({});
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

function followedTargets(): string {
  const ids = new Set([...matchIdsWith("seat"), ...matchIdsWith("owner")]);
  const unfinished = [...ids].filter((id) => !endedMatch(id).get());
  const lingering = [...ids]
    .flatMap((id): PlayedMatch[] => JSON.parse(`[${endedMatch(id).get()}]`))
    .filter(({ learntMs = 0 }) => Date.now() - learntMs < LINGER_MS)
    .sort((a, b) => b.createMs - a.createMs)
    .slice(0, MOST_LINGERING);
  return [...unfinished, ...lingering.map((it) => it.matchId)].sort().map(targetFor).join(" ");
}

/** For the screen of a match. The lobby tells of an ending until it has been shown here. */
export function useSeenEnding({ matchId, outcome }: v1.Update): void {
  useEffect(() => outcome && seenEnding(matchId).set("yes"), [Boolean(outcome)]);
}

// An error is not shown: it means that the match was deleted, or its seat was given away.
function Follower({ target, onChange }: { target: string; onChange: (table?: OwnTable) => void }) {
  const { value, error } = useStream((signal) => followTable(target, signal), []);
  useEffect(() => onChange(error ? undefined : value), [value, error]);
  return null;
}

async function* followTable(target: string, signal: AbortSignal): AsyncGenerator<OwnTable> {
  let match = await client.getMatch(target, { signal });
  let last: v1.Update | undefined;
  for await (const update of client.watch(target, { after: "now", signal })) {
    const { moveNumber, outcome } = update;
    const seats = update.seats.length ? update.seats : match.seats;
    [match, last] = [{ ...match, seats, moveNumber, outcome }, update];
    yield { match, update };
  }
  const { matchId, gameId, outcome } = match;
  const hasResult = Boolean(outcome?.ranks.length);
  const played = { matchId, gameId, createMs: createMsOf(match), hasResult, learntMs: Date.now() };
  if (!endedMatch(matchId).get()) endedMatch(matchId).set(JSON.stringify(played));
  while (last && !signal.aborted) {
    await delay(POLL_MS);
    if (!document.hidden) yield { match: await client.getMatch(target, { signal }), update: last };
  }
}

export function createMsOf({ createTime }: v1.Match): number {
  return createTime ? timestampMs(createTime) : 0;
}
