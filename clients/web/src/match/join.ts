import * as v1 from "cardhall-client/v1";
import { client } from "../server";
import { pendingJoin, saveTokens, tokenFor, tokensFor } from "../storage";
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
  try {
    const request = JSON.parse(pending.get());
    const joined = await client.call(matches.joinMatch, request, { token: tokenFor(matchId) });
    saveTokens(matchId, { seat: joined.seat?.token });
  } finally {
    pending.set("");
  }
}

/** Takes the same seat in the rematch of a match, opening it if need be. Gives its id. */
export async function joinRematch(matchId: string): Promise<string> {
  const { seat, owner } = tokensFor(matchId);
  const ask = (token?: string) => client.call(matches.rematch, { matchId }, { token });
  // On a server with keys, only the owner may open it.
  const opened = owner ? await ask(owner) : undefined;
  const next = await ask(seat);
  saveTokens(next.matchId, { seat: next.seat?.token, owner: opened?.ownerToken });
  return next.matchId;
}
