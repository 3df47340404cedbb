import * as v1 from "cardhall-client/v1";
import { RENDERERS } from "../games";
import { CardFan } from "../lobby/banner";
import { to, useQuery } from "../routes";
import { client, usePolled } from "../server";
import { useTitle } from "../shell/catalog";
import { Panel } from "../shell/controls";
import { ErrorMessage } from "../shell/errors";
import { Pager, pageTokenOf } from "../shell/pager";
import { formatDate } from "../text";
import { describeSettings, progressOf, statusOf } from "./describe";

export function Tournaments() {
  const query = useQuery();
  const pageToken = pageTokenOf(query);
  const { value, error } = usePolled(
    (signal) => client.call(v1.TournamentService.method.listTournaments, { pageToken }, { signal }),
    [pageToken],
  );
  return (
    <div class="page medium">
      <header class="hero">
        <h1>Tournaments</h1>
        <p>Bots play the same deals from every seat, until skill stands out from luck.</p>
      </header>
      <Panel title="On this server">
        <ErrorMessage error={error} />
        {value?.tournaments.length === 0 && (
          <p class="hint">
            None yet. Start one with{" "}
            <code>cardhall tournament --game junipoak --bots greedy,random --server ADDRESS</code>
          </p>
        )}
        <ul class="rows">
          {value?.tournaments.map((tournament) => (
            <Row key={tournament.tournamentId} tournament={tournament} />
          ))}
        </ul>
        <Pager query={query} next={value?.nextPageToken} />
      </Panel>
    </div>
  );
}

function Row({ tournament }: { tournament: v1.Tournament }) {
  const { gameId = "", name } = tournament.settings ?? {};
  const game = useTitle(gameId);
  return (
    <li>
      <CardFan renderer={RENDERERS.get(gameId)} />
      <div>
        <b>{name || `${game} tournament`}</b>
        <small>
          {statusOf(tournament)} · {progressOf(tournament)} · {describeSettings(tournament, game)} ·{" "}
          {formatDate(tournament.createTime)}
        </small>
      </div>
      <a class="button" href={to.tournament(tournament.tournamentId)}>
        Standings
      </a>
    </li>
  );
}
