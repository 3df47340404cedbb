import * as v1 from "cardhall-client/v1";
import { useContext } from "preact/hooks";
import { DRAWINGS } from "../games";
import type { Drawing } from "../games/drawing";
import { go, to } from "../routes";
import { client, useCommand, useLoaded, usePolled, useStream } from "../server";
import { Catalog } from "../shell/catalog";
import { Problem } from "../shell/problem";
import { HOUSE_BOT, me, timingFor } from "../terms";
import { keepNew } from "../wallet";
import { Fan } from "./cover";
import { MatchList } from "./match-list";
import { ownMatches } from "./own-matches";

export function Lobby() {
  const { games } = useContext(Catalog);
  const { run, busy, error } = useCommand();
  const open = useStream((signal) => client.watchLobby("", { signal }), []);
  const live = usePolled(liveMatches, []);
  const mine = useLoaded((signal) => ownMatches(false, signal), []);
  return (
    <div class="page">
      <header class="hero">
        <h1>Pull up a chair.</h1>
        <p>Pick a game and you are dealt in against two bots. The table teaches you as you go.</p>
      </header>
      <Problem error={error ?? open.error} />
      <div class="games">
        {games.map((game) => {
          const drawing = DRAWINGS.get(game.id);
          const play = drawing && (() => run(() => playBots(game.id, drawing)));
          return (
            <article key={game.id} class="game" aria-label={game.title}>
              <Fan drawing={drawing} />
              <h2>{game.title}</h2>
              <p>{game.summary}</p>
              <small>
                {game.minSeats}–{game.maxSeats} players
              </small>
              <div class="buttons">
                <button type="button" class="primary" disabled={busy || !play} onClick={play}>
                  Play now
                </button>
                <a class="button" href={to.setup(game.id)}>
                  Set up a table
                </a>
              </div>
            </article>
          );
        })}
      </div>
      {Boolean(mine.value?.length) && <MatchList title="Your tables" matches={mine} />}
      {!open.error && (
        <div class="columns">
          <MatchList title="Open tables" matches={open} none="Nobody is waiting for players." />
          <MatchList title="Live matches" matches={live} none="Nothing is being played just now." />
        </div>
      )}
    </div>
  );
}

async function playBots(gameId: string, drawing: Drawing) {
  const seats = [me(), HOUSE_BOT, HOUSE_BOT];
  const match = await client.createMatch(gameId, seats, { timing: timingFor(drawing) });
  keepNew(match);
  go(to.match(match.matchId));
}

async function liveMatches(signal: AbortSignal): Promise<v1.Match[]> {
  const request = { filter: { statuses: [v1.MatchStatus.RUNNING] }, pageSize: 12 };
  return (await client.call(v1.MatchService.method.listMatches, request, { signal })).matches;
}
