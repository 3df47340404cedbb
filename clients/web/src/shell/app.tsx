import type * as v1 from "cardhall-client/v1";
import { SharedArt } from "../cards/card";
import { Lobby } from "../lobby/lobby";
import { Setup } from "../lobby/setup";
import { Invitation, MatchScreen } from "../match/match";
import { Replays, StoredReplay } from "../replay/replays";
import { type Route, to, useRoute } from "../routes";
import { loadCatalog, useConnected, useLoaded } from "../server";
import { TournamentScreen } from "../tournaments/tournament";
import { Tournaments } from "../tournaments/tournaments";
import { Catalog } from "./catalog";
import { Pending, Problem } from "./problem";

const SECTIONS = [
  { title: "Play", href: to.lobby, screens: ["", "new", "match", "join"] },
  { title: "Replays", href: to.replays, screens: ["replays", "replay"] },
  { title: "Tournaments", href: to.tournaments, screens: ["tournaments", "tournament"] },
];

export function App() {
  const [route, visit] = useRoute();
  const connected = useConnected();
  const catalog = useLoaded<v1.ListGamesResponse>(loadCatalog, []);
  return (
    <>
      <SharedArt />
      <header class="masthead">
        <a class="brand" href={to.lobby} aria-label="Cardhall">
          <img src="icon.svg" alt="" />
          <span>Cardhall</span>
        </a>
        <nav>
          {SECTIONS.map(({ title, href, screens }) => (
            <a key={href} href={href} aria-current={screens.includes(route.screen)}>
              {title}
            </a>
          ))}
        </nav>
      </header>
      {!connected && (
        <p class="offline" role="alert">
          The connection to the server is lost. Trying again… Your seat and your moves are safe.
        </p>
      )}
      <main key={visit}>
        {catalog.value ? (
          <Catalog.Provider value={catalog.value}>
            <Screen {...route} />
          </Catalog.Provider>
        ) : (
          <Pending error={catalog.error} />
        )}
      </main>
    </>
  );
}

function Screen({ screen, id, query }: Route) {
  switch (screen) {
    case "":
      return <Lobby />;
    case "new":
      return <Setup gameId={id} />;
    case "match":
      return <MatchScreen matchId={id} />;
    case "join":
      return <Invitation code={id} />;
    case "replays":
      return <Replays />;
    case "replay":
      return <StoredReplay matchId={id} query={query} />;
    case "tournaments":
      return <Tournaments />;
    case "tournament":
      return <TournamentScreen tournamentId={id} />;
    default:
      return (
        <div class="page narrow">
          <Problem error="there is no page at this address" />
        </div>
      );
  }
}
