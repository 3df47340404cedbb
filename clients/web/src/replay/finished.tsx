import { timestampFromMs } from "@bufbuild/protobuf/wkt";
import * as v1 from "cardhall-client/v1";
import { MatchList } from "../lobby/match-list";
import { usePlayedMatches } from "../lobby/own-matches";
import { type Query, useQuery } from "../routes";
import { client, reasonOf, useLoaded } from "../server";
import { Pager, pageTokenOf } from "../shell/pager";
import { targetFor } from "../storage";
import { dateRangeOf, MatchFilters, matchIdOf } from "./filters";

const PAGE_SIZE = 50;
const OWN_PAGE_SIZE = 5;

/** One's own come first, since a single tournament can bury them. */
export function FinishedMatches() {
  const query = useQuery();
  const matchId = matchIdOf(query);
  return (
    <>
      <MatchFilters query={query} />
      {!matchId && !query.get("tournament") && <OwnMatches query={query} />}
      {matchId ? <MatchById matchId={matchId} /> : <AllMatches query={query} />}
    </>
  );
}

function OwnMatches({ query }: { query: Query }) {
  const [fromMs = -Infinity, untilMs = Infinity] = dateRangeOf(query);
  const played = usePlayedMatches()
    .filter(({ gameId }) => ["", gameId].includes(query.get("game")))
    .filter(({ createMs }) => fromMs <= createMs && createMs < untilMs);
  const first = Number(pageTokenOf(query, "own")) || 0;
  const end = first + OWN_PAGE_SIZE;
  const ids = played.slice(first, end).map(({ matchId }) => matchId);
  const matches = useLoaded((signal) => existingMatches(ids, signal), [ids.join()]);
  if (!played.length) return null;
  return (
    <MatchList title="Your matches" matches={matches} none="The server no longer has these.">
      <Pager query={query} name="own" next={end < played.length ? String(end) : ""} />
    </MatchList>
  );
}

function AllMatches({ query }: { query: Query }) {
  const [gameId, tournamentId] = [query.get("game"), query.get("tournament")];
  const dates = dateRangeOf(query);
  const pageToken = pageTokenOf(query);
  const { value, error } = useLoaded(
    (signal) => {
      const [startTime, endTime] = dates.map((ms) => (ms === undefined ? ms : timestampFromMs(ms)));
      const statuses = [v1.MatchStatus.FINISHED];
      const filter = { statuses, gameId, tournamentId, startTime, endTime };
      const request = { filter, pageSize: PAGE_SIZE, pageToken };
      return client.call(v1.MatchService.method.listMatches, request, { signal });
    },
    [gameId, tournamentId, ...dates, pageToken],
  );
  const filtered = gameId || tournamentId || dates.some(Boolean);
  return (
    <MatchList
      title="Finished matches"
      matches={{ value: value?.matches, error }}
      none={filtered ? "No finished match passes these filters." : "No match has finished yet."}
    >
      <Pager query={query} next={value?.nextPageToken} />
    </MatchList>
  );
}

function MatchById({ matchId }: { matchId: string }) {
  const matches = useLoaded((signal) => existingMatches([matchId], signal), [matchId]);
  const none = "No match that you may see has this id. An id has 16 characters.";
  return <MatchList title="Finished matches" matches={matches} none={none} />;
}

async function existingMatches(ids: string[], signal: AbortSignal): Promise<v1.Match[]> {
  const fetched = ids.map((id) =>
    client.getMatch(targetFor(id), { signal }).catch((error) => {
      if (["UNKNOWN_MATCH", "BAD_CREDENTIALS"].includes(reasonOf(error))) return [];
      throw error;
    }),
  );
  return (await Promise.all(fetched)).flat();
}
