import type * as v1 from "cardhall-client/v1";
import { client } from "../server";
import { recentMatchIds, targetFor } from "../wallet";

/** This browser's latest matches, private ones too: those that are over, or those that are not. */
export async function ownMatches(over: boolean, signal: AbortSignal): Promise<v1.Match[]> {
  const asked = recentMatchIds().map((id) => client.getMatch(targetFor(id), { signal }));
  // Some may have been deleted since.
  return (await Promise.allSettled(asked)).flatMap((it) =>
    it.status === "fulfilled" && Boolean(it.value.outcome) === over ? [it.value] : [],
  );
}
