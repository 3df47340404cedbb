import * as v1 from "cardhall-client/v1";
import { useContext } from "preact/hooks";
import type { Query } from "../routes";
import { client, useLoaded } from "../server";
import { Catalog } from "../shell/catalog";
import { Input, Select } from "../shell/controls";
import { formatDate } from "../text";

const MAX_TOURNAMENTS = 500;
const FILTERS = ["game", "tournament", "from", "to", "player", "id"];

export function MatchFilters({ query }: { query: Query }) {
  const { games } = useContext(Catalog);
  const tournaments = useTournamentChoices(query.get("tournament"));
  const field = (name: string) => ({
    value: query.get(name),
    onChange: (value: string) => query.set({ [name]: value, page: "", own: "" }),
  });
  const clear = () =>
    query.set(Object.fromEntries([...FILTERS, "page", "own"].map((it) => [it, ""])));
  return (
    <search class="panel filters" aria-label="Filters">
      <Select
        label="Game"
        choices={[["", "Any"], ...games.map(({ id, title }) => [id, title] as const)]}
        {...field("game")}
      />
      <Select
        label="Tournament"
        choices={[["", "Any or none"], ...tournaments]}
        {...field("tournament")}
      />
      <Input label="From" type="date" {...field("from")} />
      <Input label="To" type="date" {...field("to")} />
      <Input label="Player" placeholder="Part of a name" {...field("player")} />
      <Input label="Match id" placeholder="Or a link" {...field("id")} />
      <button type="button" disabled={!FILTERS.some(query.get)} onClick={clear}>
        Clear filters
      </button>
    </search>
  );
}

/** From the first midnight to the last, in local time. */
export function dateRangeOf(query: Query): [number | undefined, number | undefined] {
  const at = (name: string, time: string) =>
    (/^\d{4}-\d\d-\d\d$/.test(query.get(name)) && Date.parse(`${query.get(name)}T${time}`)) ||
    undefined;
  return [at("from", "00:00"), at("to", "24:00")];
}

/** The id that was typed, or the one in a pasted link. */
export function matchIdOf(query: Query): string {
  const typed = query.get("id").trim();
  return typed.match(/\b\w{16}\b/)?.[0] ?? typed.replace(/\W/g, "");
}

/** The newest, and the one chosen. An older one is reached from its own screen. */
function useTournamentChoices(chosenId: string): (readonly [string, string])[] {
  const { games } = useContext(Catalog);
  const request = { pageSize: MAX_TOURNAMENTS };
  const { value } = useLoaded(
    (signal) => client.call(v1.TournamentService.method.listTournaments, request, { signal }),
    [],
  );
  const choices = (value?.tournaments ?? []).map(({ tournamentId, settings, createTime }) => {
    const name = settings?.name || games.find(({ id }) => id === settings?.gameId)?.title;
    return [tournamentId, `${name}, ${formatDate(createTime)}`] as const;
  });
  const listed = !chosenId || choices.some(([id]) => id === chosenId);
  return listed ? choices : [...choices, [chosenId, chosenId]];
}
