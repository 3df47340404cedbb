/** What this browser remembers. Tokens stay here, and never go into a URL. */

import type * as v1 from "cardhall-client/v1";
import { useEffect, useState } from "preact/hooks";

export interface MatchTokens {
  seat?: string;
  owner?: string;
  invitation?: string;
}

const PREFIX = "cardhall.";
// Storage can be full or forbidden. The page then works until it is closed.
const unsaved = new Map<string, string>();
const listeners = new Set<() => void>();

function notify() {
  for (const listener of listeners) listener();
}
addEventListener("storage", notify); // Another tab has written.

function storedValue(name: string, storage = () => localStorage) {
  const key = PREFIX + name;
  return {
    get(): string {
      try {
        return unsaved.get(key) ?? storage().getItem(key) ?? "";
      } catch {
        return "";
      }
    },
    /** An empty string removes it. */
    set(value: string): void {
      try {
        if (value) storage().setItem(key, value);
        else storage().removeItem(key);
        unsaved.delete(key);
      } catch {
        unsaved.set(key, value);
      }
      notify();
    },
  };
}

/** The result of `read`, which is called again whenever any tab changes what is stored. */
export function useStored(read: () => string): string {
  const [, setSeen] = useState(read);
  useEffect(() => {
    const listener = () => setSeen(read());
    listener();
    listeners.add(listener);
    return () => listeners.delete(listener);
  }, [read]);
  return read();
}

const thisTabOnly = () => sessionStorage;

export const playerName = storedValue("name");
export const skipsForcedMoves = storedValue("skips-forced-moves");
export const apiKey = storedValue("key", thisTabOnly);
export const rulesClosed = (gameId: string) => storedValue(`rules-closed.${gameId}`);
/** A JoinMatch request that has not been answered. */
export const pendingJoin = (matchId: string) => storedValue(`joining.${matchId}`);
/** Set once this browser has shown how a match ended. */
export const seenEnding = (matchId: string) => storedValue(`seen.${matchId}`);
/** The sequence number just before the end of a round whose summary is still open. */
export const openSummary = (matchId: string) => storedValue(`summary.${matchId}`, thisTabOnly);
/** What the lists need to know of a match that is over, so that they need not fetch every one. */
export const endedMatch = (matchId: string) => storedValue(`ended.${matchId}`);

const storedToken = (matchId: string, kind: keyof MatchTokens) => storedValue(`${kind}.${matchId}`);

export function tokensFor(matchId: string): MatchTokens {
  const read = (kind: keyof MatchTokens) => storedToken(matchId, kind).get() || undefined;
  return { seat: read("seat"), owner: read("owner"), invitation: read("invitation") };
}

/** An empty string forgets that token. */
export function saveTokens(matchId: string, tokens: MatchTokens): void {
  for (const kind of ["seat", "owner", "invitation"] as const) {
    const value = tokens[kind];
    if (value !== undefined) storedToken(matchId, kind).set(value);
  }
}

export function saveNewMatch({ matchId, seats, ownerToken, invitationCode }: v1.NewMatch): void {
  saveTokens(matchId, { seat: seats[0]?.token, owner: ownerToken, invitation: invitationCode });
}

/** The token that shows most of a match. */
export function tokenFor(matchId: string): string | undefined {
  const { seat, owner, invitation } = tokensFor(matchId);
  return seat ?? owner ?? invitation;
}

/** What to give the client's methods to name a match. */
export function targetFor(matchId: string): string {
  return tokenFor(matchId) ?? matchId;
}

/** Every match for which this browser holds a token of this kind, or a pending join. */
export function matchIdsWith(kind: keyof MatchTokens | "joining"): string[] {
  const start = `${PREFIX}${kind}.`;
  const keys = new Set(unsaved.keys());
  try {
    for (const key of Object.keys(localStorage)) keys.add(key);
  } catch {
    // Forbidden, so `unsaved` holds them all.
  }
  const ids = [...keys].filter((key) => key.startsWith(start)).map((it) => it.slice(start.length));
  return ids.filter((id) => storedValue(`${kind}.${id}`).get());
}
