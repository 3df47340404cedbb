/** Addresses live in the fragment, which is never sent to a server. */

import { useEffect, useState } from "preact/hooks";

export interface Route {
  screen: string;
  id: string;
  query: URLSearchParams;
}

export const to = {
  lobby: "#/",
  replays: "#/replays",
  tournaments: "#/tournaments",
  setup: (gameId: string) => `#/new/${gameId}`,
  match: (matchId: string) => `#/match/${matchId}`,
  invitation: (code: string) => `#/join/${code}`,
  replay: (matchId: string, query?: Record<string, string>) =>
    `#/replay/${matchId}${query ? `?${new URLSearchParams(query)}` : ""}`,
  tournament: (tournamentId: string) => `#/tournament/${tournamentId}`,
};

export function go(address: string): void {
  location.hash = address;
}

export function shareable(address: string): string {
  return location.origin + location.pathname + address;
}

function current(): Route {
  const [path = "", query] = location.hash.split("?");
  const [, screen = "", id = ""] = path.split("/");
  return { screen, id, query: new URLSearchParams(query) };
}

/** The route, and a number that changes with every visit. */
export function useRoute(): [Route, number] {
  const [state, setState] = useState<[Route, number]>([current(), 0]);
  useEffect(() => {
    const arrive = () => {
      setState(([, visit]) => [current(), visit + 1]);
      scrollTo(0, 0);
    };
    addEventListener("hashchange", arrive);
    return () => removeEventListener("hashchange", arrive);
  }, []);
  return state;
}
