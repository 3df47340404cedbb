import type { Drawing } from "./drawing";
import { fiveCrownsJunior } from "./five-crowns-junior/table";
import { fiveCrownsMelds } from "./five-crowns-melds/table";
import { jokerPoker } from "./joker-poker/table";
import { junipoak } from "./junipoak/table";

export const DRAWINGS: ReadonlyMap<string, Drawing> = new Map<string, Drawing>([
  ["junipoak", junipoak],
  ["five-crowns-junior", fiveCrownsJunior],
  ["five-crowns-melds", fiveCrownsMelds],
  ["joker-poker", jokerPoker],
]);

export function drawingOf(gameId: string): Drawing {
  const drawing = DRAWINGS.get(gameId);
  if (!drawing) throw new Error(`this page has no table for the game "${gameId}"`);
  return drawing;
}
