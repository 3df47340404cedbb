import * as v1 from "cardhall-client/v1";
import { capitalize, pluralize } from "../text";

const FORMATS = {
  roundRobin: "round robin",
  gauntlet: "gauntlet",
  swiss: "Swiss",
  sprt: "SPRT",
  ladder: "ladder",
};

export function statusOf({ status, gameFailed, closing }: v1.Tournament): string {
  if (gameFailed) return "Game failed";
  if (closing) return "Closing";
  return capitalize((v1.TournamentStatus[status] ?? "unknown").toLowerCase());
}

export function describeSettings(
  { settings, entrantCount = 0 }: v1.Tournament,
  game: string,
): string {
  return [
    game,
    FORMATS[settings?.format.case ?? "roundRobin"],
    pluralize(entrantCount, "entrant"),
    `tables of ${settings?.seatCount}`,
    settings?.duplicate && "duplicate deals",
    settings?.tableRules?.openCards && "open cards",
  ]
    .filter(Boolean)
    .join(" · ");
}

export function ladderOf({ settings }: v1.Tournament): v1.TournamentSettings_Ladder | undefined {
  return settings?.format.case === "ladder" ? settings.format.value : undefined;
}

export function progressOf(tournament: v1.Tournament): string {
  const { endedCount = 0, matchCount = 0 } = tournament;
  if (ladderOf(tournament)) return pluralize(endedCount, "match", "matches");
  return `${endedCount.toLocaleString("en")} of ${pluralize(matchCount, "match", "matches")}`;
}

const TENTHS = new Intl.NumberFormat("en", {
  minimumFractionDigits: 1,
  maximumFractionDigits: 1,
  roundingMode: "halfEven",
});

/** Rounded as the command and its reports round it, from the number's exact value. */
export function formatShare(share: number): string {
  return `${TENTHS.format((100 * share).toFixed(50) as `${number}`)}%`;
}

export function formatLikelihood(chance: number): string {
  return chance > 0.999 ? ">99.9%" : formatShare(chance);
}

/** A whole percentage, which is 0 or 100 only when the share is exactly that. */
export function wholePercent(share: number): number {
  return Number.isInteger(share) ? 100 * share : Math.min(99, Math.max(1, Math.round(100 * share)));
}
