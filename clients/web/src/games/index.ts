import type * as v1 from "cardhall-client/v1";
import { fiveCrownsJunior } from "./five-crowns-junior/table";
import { fiveCrownsMelds } from "./five-crowns-melds/table";
import { jokerPoker } from "./joker-poker/table";
import { junipoak } from "./junipoak/table";
import { plugInRenderer } from "./plug-in/table";
import type { GameRenderer } from "./renderer";

export const RENDERERS = new Map<string, GameRenderer>([
  ["junipoak", junipoak],
  ["five-crowns-junior", fiveCrownsJunior],
  ["five-crowns-melds", fiveCrownsMelds],
  ["joker-poker", jokerPoker],
]);

/** Gives each of the server's plug-in games the table that suits any game. */
export function addRenderers(catalog: v1.ListGamesResponse): v1.ListGamesResponse {
  for (const game of catalog.games) {
    if (game.schema.length) RENDERERS.set(game.id, plugInRenderer(game));
  }
  return catalog;
}

export function rendererOf(gameId: string): GameRenderer {
  const renderer = RENDERERS.get(gameId);
  if (!renderer) throw new Error(`this page has no table for the game "${gameId}"`);
  return renderer;
}

/** What to add to a watch, a vantage or a request for a log, so that this game can be drawn. */
export function descriptionsFor({ gameId }: v1.Match) {
  return { includeDescriptions: rendererOf(gameId).usesDescriptions };
}
