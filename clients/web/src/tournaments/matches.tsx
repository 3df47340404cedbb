import * as v1 from "cardhall-client/v1";
import { entrantNames, Name, NameList } from "../names";
import { type Query, to } from "../routes";
import { client, usePolled } from "../server";
import { Panel } from "../shell/controls";
import { ErrorMessage } from "../shell/errors";
import { Pager, pageTokenOf } from "../shell/pager";
import { describeForfeit } from "../table/outcome";
import { formatList, formatNumber } from "../text";
import { ladderOf } from "./describe";

const PAGE_SIZE = 8;

/** The entrants whose cell of the cross table is chosen, or none. */
export function pairOf(query: Query): number[] {
  return query.get("pair").match(/\d+/g)?.map(Number) ?? [];
}

export function Matches({ tournament, query }: { tournament: v1.Tournament; query: Query }) {
  const { tournamentId, standings } = tournament;
  const [entrants, pageToken] = [pairOf(query), pageTokenOf(query)];
  // A ladder's cross table counts the present versions.
  const versions = ladderOf(tournament)
    ? entrants.map((entrant) => standings.find((it) => it.entrant === entrant)?.version ?? "")
    : [];
  const page = { newestFirst: true, pageSize: PAGE_SIZE, pageToken };
  const request = { tournamentId, entrants, versions, ...page };
  const { value, error } = usePolled(
    (signal) => client.call(v1.TournamentService.method.listTournamentMatches, request, { signal }),
    [entrants.join(), JSON.stringify(versions), pageToken, tournament.status],
  );
  const name = entrantNames(standings);
  const withVersion = (entrant: number, version = "") =>
    version ? `${name(entrant)} (${version})` : name(entrant);
  const pair = entrants.map((entrant, at) => withVersion(entrant, versions[at]));
  return (
    <Panel title="Matches" id="matches">
      <p class="buttons chosen-pair">
        {entrants.length > 0 && (
          <>
            <Name>{`Only ${pair.join(tournament.settings?.points?.together ? " with " : " against ")}`}</Name>
            <button type="button" onClick={() => query.set({ pair: "", page: "" })}>
              Show every pairing
            </button>
          </>
        )}
      </p>
      <ErrorMessage error={error} />
      {value?.matches.length === 0 && <p class="hint">None has been dealt yet.</p>}
      <ul class="rows">
        {value?.matches.map((match) => (
          <li key={match.matchId || match}>
            <div>
              <NameList
                names={match.places.map(({ entrant, version }) =>
                  entrant === undefined ? "a built-in bot" : withVersion(entrant, version),
                )}
                separator={tournament.settings?.points?.together ? " with" : " v"}
              />
              <small>{summaryOf(match, tournament)}</small>
            </div>
            <MatchLink match={match} />
          </li>
        ))}
      </ul>
      <Pager query={query} next={value?.nextPageToken} />
      <p class="hint">
        <a href={`${to.replays}?tournament=${tournamentId}`}>Find its matches in Replays</a>
      </p>
    </Panel>
  );
}

/** The result as the standings count it, where outside a ladder the disqualified are always last. */
function summaryOf(match: v1.TournamentMatch, tournament: v1.Tournament): string {
  const { standings } = tournament;
  if (match.practice) return "Unrated practice";
  if (match.status === v1.MatchStatus.ABORTED) return "Struck out";
  if (match.sealed) return "Sealed until every match of its deal has ended";
  if (match.status === v1.MatchStatus.RUNNING) return "Being played";
  const name = entrantNames(standings);
  const disqualified = (place: v1.TournamentMatch_Place) =>
    !ladderOf(tournament) &&
    standings.some((it) => it.entrant === place.entrant && it.disqualified);
  const counted = match.places.filter((it) => !disqualified(it));
  const best = Math.min(...counted.map(({ rank = 0 }) => rank));
  const winners = counted.filter(({ rank }) => rank === best);
  const { together, unit } = tournament.settings?.points ?? {};
  const score = winners[0]?.score;
  const isFair = counted.length === match.places.length && !counted.some((it) => it.forfeit);
  const amount = isFair && score !== undefined && `${unit}: ${formatNumber(score)}`;
  const won = [name(winners[0]?.entrant), "won", amount && `(${amount})`].filter(Boolean).join(" ");
  const result = together ? amount || "lost" : winners.length === 1 ? won : "a tie";
  const causes = match.places.flatMap((it) => {
    if (disqualified(it)) return `${name(it.entrant)} is disqualified and counts as last`;
    return it.forfeit ? `${name(it.entrant)} ${describeForfeit(it.forfeit)}` : [];
  });
  const parts = [`Deal ${match.deal}`, match.matchId ? result : `${result} by walkover`];
  return [...parts, formatList(causes)].filter(Boolean).join(" · ");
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
