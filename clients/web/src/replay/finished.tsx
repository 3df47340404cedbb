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
// The server has no index of names, so one press looks through this many matches at most.
const SEARCH = { pageSize: 500, pages: 10 };

/** One's own come first, since a single tournament can bury them. */
export function FinishedMatches() {
  const query = useQuery();
  const matchId = matchIdOf(query);
  return (
    <>
      <MatchFilters query={query} />
      {!matchId && !query.get("tournament") && !query.get("player") && <OwnMatches query={query} />}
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
  const player = query.get("player").trim().toLowerCase();
  const { value, error } = useLoaded(
    (signal) => {
      const [startTime, endTime] = dates.map((ms) => (ms === undefined ? ms : timestampFromMs(ms)));
      const statuses = [v1.MatchStatus.FINISHED];
      const filter = { statuses, gameId, tournamentId, startTime, endTime };
      const list = (pageToken: string, pageSize: number) =>
        client.call(
          v1.MatchService.method.listMatches,
          { filter, pageSize, pageToken },
          { signal },
        );
      return player ? pageWith(player, pageToken, list) : list(pageToken, PAGE_SIZE);
    },
    [gameId, tournamentId, ...dates, player, pageToken],
  );
  const filtered = gameId || tournamentId || player || dates.some(Boolean);
  const none = filtered ? "No finished match passes these filters." : "No match has finished yet.";
  return (
    <MatchList
      title="Finished matches"
      matches={{ value: value?.matches, error }}
      none={value?.nextPageToken ? "None so far. Older looks further back." : none}
    >
      <Pager query={query} next={value?.nextPageToken} />
    </MatchList>
  );
}

async function pageWith(
  player: string,
  pageToken: string,
  list: (pageToken: string, pageSize: number) => Promise<v1.ListMatchesResponse>,
): Promise<Pick<v1.ListMatchesResponse, "matches" | "nextPageToken">> {
  const isPlayer = ({ name, bot }: v1.Seat) => (name || bot).toLowerCase().includes(player);
  const found = { matches: [] as v1.Match[], nextPageToken: pageToken };
  for (let read = 0; read < SEARCH.pages && found.matches.length < PAGE_SIZE; read++) {
    const page = await list(found.nextPageToken, SEARCH.pageSize);
    found.matches.push(...page.matches.filter(({ seats }) => seats.some(isPlayer)));
    found.nextPageToken = page.nextPageToken;
    if (!found.nextPageToken) break;
  }
  return found;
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
