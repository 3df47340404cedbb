/** What this browser remembers. Tokens stay here, and never go into a URL. */

import type * as v1 from "cardhall-client/v1";

export interface Passes {
  seat?: string;
  owner?: string;
  invitation?: string;
}

// Storage can be full or forbidden. The page then works until it is closed.
const unsaved = new Map<string, string>();

function remembered(name: string, storage = () => localStorage) {
  const key = `cardhall.${name}`;
  return {
    get(): string {
      try {
        return unsaved.get(key) ?? storage().getItem(key) ?? "";
      } catch {
        return "";
      }
    },
    set(value: string): void {
      try {
        storage().setItem(key, value);
      } catch {
        unsaved.set(key, value);
      }
    },
  };
}

export const playerName = remembered("name");
export const apiKey = remembered("key", () => sessionStorage);
export const rulesClosed = (gameId: string) => remembered(`rules-closed.${gameId}`);

const pass = (matchId: string, kind: keyof Passes) => remembered(`${kind}.${matchId}`);
const recent = remembered("recent");
const MOST_RECENT = 12;

export function passesFor(matchId: string): Passes {
  const read = (kind: keyof Passes) => pass(matchId, kind).get() || undefined;
  return { seat: read("seat"), owner: read("owner"), invitation: read("invitation") };
}

/** An empty string forgets that pass. */
export function keep(matchId: string, passes: Passes): void {
  for (const kind of ["seat", "owner", "invitation"] as const) {
    const value = passes[kind];
    if (value !== undefined) pass(matchId, kind).set(value);
  }
  recent.set([...new Set([matchId, ...recentMatchIds()])].slice(0, MOST_RECENT).join(" "));
}

export function keepNew({ matchId, seats, ownerToken, invitationCode }: v1.NewMatch): void {
  keep(matchId, { seat: seats[0]?.token, owner: ownerToken, invitation: invitationCode });
}

/** The pass that shows most of a match. */
export function tokenFor(matchId: string): string | undefined {
  const { seat, owner, invitation } = passesFor(matchId);
  return seat ?? owner ?? invitation;
}

/** What to give the client's methods to name a match. */
export function targetFor(matchId: string): string {
  return tokenFor(matchId) ?? matchId;
}

export function recentMatchIds(): string[] {
  return recent.get().split(" ").filter(Boolean);
}
