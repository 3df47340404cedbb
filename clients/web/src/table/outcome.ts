/** Who won a match, and why it ended. */

import * as v1 from "cardhall-client/v1";
import { payloadOf } from "../games/renderer";
import type { Names } from "../names";
import { formatList, range } from "../text";
import type { TableState } from "./table-state";

const Reason = v1.SeatForfeited_Reason;
const FORFEITS: Partial<Record<v1.SeatForfeited_Reason, string>> = {
  [Reason.RESIGNED]: "resigned",
  [Reason.TIMEOUTS]: "forfeited on time",
  [Reason.ERRORS]: "forfeited by making illegal moves",
  [Reason.ABSENT]: "forfeited by not showing up",
  [Reason.DISQUALIFIED]: "forfeited by disqualification",
};

/** What the seat did, such as "resigned". */
export function describeForfeit(reason: v1.SeatForfeited_Reason): string {
  return FORFEITS[reason] ?? "forfeited";
}

export function forfeitsOf({ history }: TableState): v1.SeatForfeited[] {
  return history.flatMap((it) => (it.case === "seatForfeited" ? [it.value] : []));
}

export function describeOutcome(
  outcome: v1.Outcome,
  seats: v1.Seat[],
  name: Names,
  hasTeams = false,
): string {
  const { status, ranks } = outcome;
  if (status === v1.MatchStatus.ABORTED) return "The match was called off";
  if (status === v1.MatchStatus.EXPIRED) return "The match was abandoned";
  if (outcome.teamWon !== undefined) return describeTeamOutcome(outcome, seats.length);
  const winners = range(ranks.length).filter((seat) => ranks[seat] === Math.min(...ranks));
  const allForfeited = seats.every(({ forfeited }) => forfeited);
  if (allForfeited && winners.length === ranks.length) return "Everybody forfeited";
  const isTie = winners.length > 1 && !(hasTeams && winners.length < ranks.length);
  const result = isTie ? "tied for first" : "won";
  return `${formatList(winners.map(name))} ${result}${outcome.byForfeit ? " by forfeit" : ""}`;
}

/** With one team or one seat, the table wins or loses against the game. */
function describeTeamOutcome({ teamWon, result }: v1.Outcome, seatCount: number): string {
  const who = seatCount > 1 ? "The team" : "The game was";
  if (!result || result.teamWon !== teamWon) return `${who} lost by forfeit`;
  return `${who} ${teamWon ? "won" : "lost"}, with a score of ${result.scores[0]}`;
}

export function explainOutcome(outcome: v1.Outcome, state: TableState): string {
  const { match, renderer, name } = state;
  if (outcome.gameFault) return `The game’s own code failed: ${outcome.gameFault}.`;
  if (outcome.status === v1.MatchStatus.ABORTED) return "Its host or an admin stopped it.";
  if (outcome.status === v1.MatchStatus.EXPIRED) return "Nothing happened in it for too long.";
  const result = payloadOf(outcome.result);
  const byTheRules = result ? renderer.describeResult(result, name) : "";
  const forfeits = forfeitsOf(state).map((it) => `${name(it.seat)} ${describeForfeit(it.reason)}`);
  if (!forfeits.length) return byTheRules;
  if (outcome.byForfeit) return `${formatList(forfeits)}, so the match ended early.`;
  if (outcome.teamWon !== undefined) return `${formatList(forfeits)}, so it counts as lost.`;
  const contested = match.seats.length - forfeits.length > 1;
  const loser = renderer.hasTeams ? "A forfeited seat’s team" : "A forfeited seat";
  const lastPlace = `${formatList(forfeits)}. ${loser} ranks last, whatever its score.`;
  return contested ? `${lastPlace} For the others: ${byTheRules}` : lastPlace;
}
