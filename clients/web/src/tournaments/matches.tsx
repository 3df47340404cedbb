import * as v1 from "cardhall-client/v1";
import { useState } from "preact/hooks";
import { to } from "../routes";
import { client, usePolled } from "../server";
import { Panel } from "../shell/controls";
import { Problem } from "../shell/problem";

const PAGE_SIZE = 8;

interface MatchesProps {
  tournament: v1.Tournament;
  /** Only the matches between these entrants, if any. */
  pair: number[];
  onShowAll: () => void;
}

export function Matches({
  tournament: { tournamentId, standings },
  pair,
  onShowAll,
}: MatchesProps) {
  const [tokens, setTokens] = useState<string[]>([]);
  const request = { tournamentId, entrants: pair, pageSize: PAGE_SIZE, pageToken: tokens.at(-1) };
  const { value, error } = usePolled(
    (signal) => client.call(v1.TournamentService.method.listTournamentMatches, request, { signal }),
    [tokens],
  );
  const name = (entrant?: number) => standings.find((it) => it.entrant === entrant)?.name;
  const next = value?.nextPageToken;
  return (
    <Panel title="Matches">
      <Problem error={error} />
      {value?.matches.length === 0 && <p class="hint">None has been dealt yet.</p>}
      <ul class="rows">
        {value?.matches.map((match) => (
          <li key={match.matchId || match}>
            <div>
              <b>{match.places.map(({ entrant }) => name(entrant)).join(" v ")}</b>
              <small>{summaryOf(match, name)}</small>
            </div>
            <MatchLink match={match} />
          </li>
        ))}
      </ul>
      <div class="buttons">
        <button
          type="button"
          disabled={!tokens.length}
          onClick={() => setTokens(tokens.slice(0, -1))}
        >
          Earlier
        </button>
        <button
          type="button"
          disabled={!next}
          onClick={() => next && setTokens([...new Set([...tokens, next])])}
        >
          Later
        </button>
        {pair.length > 0 && (
          <button type="button" onClick={onShowAll}>
            Show every pairing
          </button>
        )}
      </div>
    </Panel>
  );
}

function summaryOf(match: v1.TournamentMatch, name: (entrant?: number) => unknown): string {
  if (match.status === v1.MatchStatus.ABORTED) return "Struck out";
  if (match.sealed) return "Sealed until every match of its deal has ended";
  if (match.status === v1.MatchStatus.RUNNING) return "Being played";
  const winners = match.places.filter(({ rank }) => rank === 1);
  const result = winners.length === 1 ? `${name(winners[0]?.entrant)} won` : "a tie";
  return `Deal ${match.deal} · ${result}${match.matchId ? "" : " by walkover"}`;
}

function MatchLink({ match: { matchId, sealed, status } }: { match: v1.TournamentMatch }) {
  if (!matchId || sealed) return null;
  const live = status === v1.MatchStatus.RUNNING;
  return (
    <a class="button" href={live ? to.match(matchId) : to.replay(matchId)}>
      {live ? "Watch" : "Replay"}
    </a>
  );
}
