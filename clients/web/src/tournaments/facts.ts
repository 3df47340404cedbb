import * as v1 from "cardhall-client/v1";
import { capital, counted } from "../words";

const FORMATS = { roundRobin: "round robin", gauntlet: "gauntlet", swiss: "Swiss", sprt: "SPRT" };

export function statusOf({ status }: v1.Tournament): string {
  return capital((v1.TournamentStatus[status] ?? "unknown").toLowerCase());
}

export function factsOf({ settings, entrantCount = 0 }: v1.Tournament, game: string): string {
  return [
    game,
    FORMATS[settings?.format.case ?? "roundRobin"],
    counted(entrantCount, "entrant"),
    `tables of ${settings?.seatCount}`,
    settings?.duplicate && "duplicate deals",
  ]
    .filter(Boolean)
    .join(" · ");
}

export function progressOf({ endedCount = 0, matchCount = 0 }: v1.Tournament): string {
  return `${endedCount.toLocaleString("en")} of ${counted(matchCount, "match", "matches")}`;
}

export function percent(share: number): string {
  return `${Math.round(100 * share)}%`;
}
