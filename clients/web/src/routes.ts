/** Addresses live in the fragment, which is never sent to a server. */

import { useLayoutEffect, useState } from "preact/hooks";

export interface Route {
  screen: string;
  id: string;
}

export const to = {
  lobby: "#/",
  replays: "#/replays",
  tournaments: "#/tournaments",
  file: "#/file",
  fileReplay: (logId: string) => `#/file/${logId}`,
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

function parseAddress(): Route & { path: string; query: URLSearchParams } {
  // A link that was pasted from a sentence often brings its punctuation along.
  const [path = "", query] = location.hash.replace(/[.,;:!?)\]']+$/, "").split("?");
  const [, screen = "", id = ""] = path.split("/");
  const bareId = id.replace(/(\W|%[\dA-F]{2})+$/i, "");
  return { path, screen, id: bareId, query: new URLSearchParams(query) };
}

/** The route, and a number that changes with every visit. */
export function useRoute(): [Route, number] {
  const [state, setState] = useState<[Route, number]>([parseAddress(), 0]);
  // A plain effect waits for the next frame, and would miss a change made meanwhile.
  useLayoutEffect(() => {
    const arrive = () => setState(([, visit]) => [parseAddress(), visit + 1]);
    addEventListener("hashchange", arrive);
    return () => removeEventListener("hashchange", arrive);
  }, []);
  return state;
}

/** A screen's filters and page. A missing value reads as "", and setting "" removes one. */
export interface Query {
  get(name: string): string;
  set(changes: Record<string, string>): void;
}

/** Keeps them in the address, so that Back and a reload return to them. One for each screen. */
export function useQuery(): Query {
  const [{ path, query }] = useState(parseAddress);
  const [, setText] = useState(String(query));
  return {
    get: (name) => query.get(name) ?? "",
    set(changes) {
      if (parseAddress().path !== path) return; // The screen has been left.
      for (const [name, value] of Object.entries(changes)) {
        if (value) query.set(name, value);
        else query.delete(name);
      }
      history.replaceState(history.state, "", query.size ? `${path}?${query}` : path);
      setText(String(query));
    },
  };
}
