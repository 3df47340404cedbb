import * as v1 from "cardhall-client/v1";
import { client } from "../server";
import { matchIdsWith, pendingJoin, saveTokens, tokenFor, tokensFor } from "../storage";
import { localPlayer } from "../table-settings";

const matches = v1.MatchService.method;

/**
 * Takes a seat and stores its token. A browser holds one seat of a match, so a second tab, or a
 * reload, repeats the request that is under way and gets the same seat.
 */
export async function joinMatch(matchId: string, seat: number): Promise<void> {
  if (tokensFor(matchId).seat) return;
  const pending = pendingJoin(matchId);
  if (!pending.get()) {
    const requestId = crypto.getRandomValues(new Uint32Array(6)).join("-");
    const occupant = { case: "player", value: localPlayer() };
    pending.set(JSON.stringify({ requestId, matchId, seat, occupant }));
  }
  await finishJoining(matchId);
}

/** A join whose answer was lost may have taken a seat, and sending it again gives that seat. */
export function finishPendingJoins(): void {
  for (const matchId of matchIdsWith("joining")) finishJoining(matchId).catch(() => {});
}

async function finishJoining(matchId: string): Promise<void> {
  const pending = pendingJoin(matchId);
  try {
    const request = JSON.parse(pending.get());
    const joined = await client.call(matches.joinMatch, request, { token: tokenFor(matchId) });
    saveTokens(matchId, { seat: joined.seat?.token });
  } finally {
    pending.set("");
  }
}

/**
 * Takes the same seat in the rematch of a match, opening it if need be. Gives its id. On a server
 * with keys only the owner may open it, so a guest asks the owner instead, and gets no id.
 */
export async function joinRematch(matchId: string): Promise<string> {
  const { seat, owner } = tokensFor(matchId);
  const ask = (token?: string) =>
    token ? client.call(matches.rematch, { matchId, askOwner: true }, { token }) : undefined;
  const opened = await ask(owner);
  const next = (await ask(seat)) ?? opened;
  if (!next?.matchId) return "";
  saveTokens(next.matchId, { seat: next.seat?.token, owner: opened?.ownerToken });
  return next.matchId;
}
