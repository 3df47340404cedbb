import * as v1 from "cardhall-client/v1";
import { useContext } from "preact/hooks";
import { RENDERERS } from "../games";
import type { GameRenderer } from "../games/renderer";
import { go, to } from "../routes";
import { client, useCommand, usePolled } from "../server";
import { Catalog } from "../shell/catalog";
import { ApiKeyForm, ErrorMessage } from "../shell/errors";
import { apiKey, saveNewMatch, useStored } from "../storage";
import { localPlayer, tableRulesFor, timingFor, usualOpponents } from "../table-settings";
import { CardFan } from "./banner";
import { MatchList } from "./match-list";
import { YourTables } from "./your-tables";

export function Lobby() {
  const { games } = useContext(Catalog);
  const { run, busy, error } = useCommand();
  const open = usePolled(openTables, []);
  const live = usePolled(liveMatches, []);
  const key = useStored(apiKey.get);
  return (
    <div class="page">
      <header class="hero">
        <h1>Pull up a chair.</h1>
        <p>Pick a game and you are dealt in against bots. The table teaches you as you go.</p>
      </header>
      <ErrorMessage error={error ?? open.error} />
      <YourTables />
      <div class="games">
        {games.map((game) => {
          const renderer = RENDERERS.get(game.id);
          const play = renderer && (() => run((signal) => playBots(game, renderer, signal)));
          return (
            <article key={game.id} class="game" aria-label={game.title}>
              <CardFan renderer={renderer} />
              <h2>{game.title}</h2>
              <p>{game.summary}</p>
              <small>
                {[...new Set([game.minSeats, game.maxSeats])].join("–")}{" "}
                {game.maxSeats > 1 ? "players" : "player"}
                {game.teamCount > 1 && `, in ${game.teamCount} teams`}
                {game.teamCount === 1 && game.maxSeats > 1 && ", co-operative"}
              </small>
              <div class="buttons">
                <button type="button" class="primary" disabled={busy || !play} onClick={play}>
                  {busy ? "Dealing…" : "Play now"}
                </button>
                <a class="button" href={to.setup(game.id)}>
                  Set up a table
                </a>
              </div>
            </article>
          );
        })}
      </div>
      {!open.error && (
        <div class="columns">
          <MatchList title="Open tables" matches={open} none="Nobody is waiting for players." />
          <MatchList title="Live matches" matches={live} none="Nothing is being played just now." />
        </div>
      )}
      {key && !(error ?? open.error) && (
        <details class="panel">
          <summary>Change the key</summary>
          <ApiKeyForm />
        </details>
      )}
    </div>
  );
}

async function playBots(game: v1.Game, renderer: GameRenderer, signal: AbortSignal) {
  const seats = [localPlayer(), ...usualOpponents(game, renderer)];
  const settings = { timing: timingFor(renderer), tableRules: tableRulesFor(1), signal };
  const match = await client.createMatch(game.id, seats, settings);
  saveNewMatch(match);
  go(to.match(match.matchId));
}

async function openTables(signal: AbortSignal): Promise<v1.Match[]> {
  for await (const matches of client.watchLobby("", { signal })) return matches;
  return [];
}

async function liveMatches(signal: AbortSignal): Promise<v1.Match[]> {
  const request = { filter: { statuses: [v1.MatchStatus.RUNNING] }, pageSize: 12 };
  return (await client.call(v1.MatchService.method.listMatches, request, { signal })).matches;
}
