import * as v1 from "cardhall-client/v1";
import { DRAWINGS } from "../games";
import { Fan } from "../lobby/cover";
import { to } from "../routes";
import { client, usePolled } from "../server";
import { useTitle } from "../shell/catalog";
import { Panel } from "../shell/controls";
import { Problem } from "../shell/problem";
import { factsOf, progressOf, statusOf } from "./facts";

export function Tournaments() {
  const { value, error } = usePolled(
    (signal) => client.call(v1.TournamentService.method.listTournaments, {}, { signal }),
    [],
  );
  return (
    <div class="page medium">
      <header class="hero">
        <h1>Tournaments</h1>
        <p>Bots play the same deals from every seat, until skill stands out from luck.</p>
      </header>
      <Panel title="On this server">
        <Problem error={error} />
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
      </Panel>
    </div>
  );
}

function Row({ tournament }: { tournament: v1.Tournament }) {
  const { gameId = "", name } = tournament.settings ?? {};
  const game = useTitle(gameId);
  return (
    <li>
      <Fan drawing={DRAWINGS.get(gameId)} />
      <div>
        <b>{name || `${game} tournament`}</b>
        <small>
          {statusOf(tournament)} · {progressOf(tournament)} · {factsOf(tournament, game)}
        </small>
      </div>
      <a class="button" href={to.tournament(tournament.tournamentId)}>
        Standings
      </a>
    </li>
  );
}
