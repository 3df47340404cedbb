import type * as v1 from "cardhall-client/v1";
import { useEffect } from "preact/hooks";
import { SharedArt } from "../cards/card";
import { addRenderers } from "../games";
import { Lobby } from "../lobby/lobby";
import { FollowOwnTables } from "../lobby/own-matches";
import { Setup } from "../lobby/setup";
import { finishPendingJoins } from "../match/join";
import { Invitation, MatchScreen } from "../match/match";
import { FileScreen } from "../replay/file";
import { FileDrop } from "../replay/file-drop";
import { Replays, StoredReplay } from "../replay/replays";
import { type Route, to, useRoute } from "../routes";
import { loadCatalog, useConnected, useLoaded } from "../server";
import { TournamentScreen } from "../tournaments/tournament";
import { Tournaments } from "../tournaments/tournaments";
import { Catalog } from "./catalog";
import { ErrorMessage, Loading } from "./errors";

const SECTIONS = [
  { title: "Play", href: to.lobby, screens: ["", "new", "match", "join"] },
  { title: "Replays", href: to.replays, screens: ["replays", "replay", "file"] },
  { title: "Tournaments", href: to.tournaments, screens: ["tournaments", "tournament"] },
];

export function App() {
  const [route, visit] = useRoute();
  const connected = useConnected();
  const catalog = useLoaded<v1.ListGamesResponse>(() => loadCatalog().then(addRenderers), []);
  useEffect(finishPendingJoins, []);
  const screen = <Screen key={visit} {...route} />;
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
          The connection to the server is lost. Trying again…
        </p>
      )}
      <main>
        {["replay", "file"].includes(route.screen) && <FileDrop key={visit} />}
        {catalog.value ? (
          <Catalog.Provider value={catalog.value}>
            {/* A table's tab speaks only for its own match. */}
            {route.screen === "match" ? screen : <FollowOwnTables>{screen}</FollowOwnTables>}
          </Catalog.Provider>
        ) : (
          <Loading error={catalog.error} />
        )}
      </main>
    </>
  );
}

function Screen({ screen, id }: Route) {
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
      return <StoredReplay matchId={id} />;
    case "file":
      return <FileScreen logId={id} />;
    case "tournaments":
      return <Tournaments />;
    case "tournament":
      return <TournamentScreen tournamentId={id} />;
    default:
      return (
        <div class="page narrow">
          <ErrorMessage error="there is no page at this address" />
        </div>
      );
  }
}
