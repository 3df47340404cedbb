import * as v1 from "cardhall-client/v1";
import { client, usePolled } from "../server";
import { useTurnTitle } from "../shell/turn-title";
import { tokenFor } from "../storage";
import type { TableState } from "../table/table-state";
import { formatList } from "../text";

/** What has happened behind a round's summary, which holds the table back while it is open. */
export function Meanwhile({ state: { match, name } }: { state: TableState }) {
  const { matchId } = match;
  const token = tokenFor(matchId);
  const now = usePolled(
    (signal) => client.call(v1.LogService.method.getPosition, { matchId }, { token, signal }),
    [],
  ).value?.update;
  const yourTurn = Boolean(now?.legalMoves.length);
  useTurnTitle(yourTurn);
  const gone = now?.seats.filter((it, seat) => it.forfeited && !match.seats[seat]?.forfeited) ?? [];
  const news = [
    gone.length && `${formatList(gone.map(({ seat }) => name(seat)))} left the game.`,
    now?.outcome && "The match is over.",
    yourTurn && "It is your turn.",
  ];
  return (
    <p class="offer" aria-live="polite">
      {news.filter(Boolean).join(" ")}
    </p>
  );
}
