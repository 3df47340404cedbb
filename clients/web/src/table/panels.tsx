/** What lies beside the felt. */

import type * as v1 from "cardhall-client/v1";
import { useMemo } from "preact/hooks";
import type { SeatScene } from "../games/renderer";
import { Name } from "../names";
import { to } from "../routes";
import { defaultOf, optionsByName, useGame } from "../shell/catalog";
import { Panel } from "../shell/controls";
import { rulesClosed } from "../storage";
import { describeClock, maxTimeoutsOf } from "../table-settings";
import { formatNumber, pluralize, range } from "../text";
import type { TableState } from "./table-state";

export function ScoreSheet({ state, seats }: { state: TableState; seats: SeatScene[] }) {
  const { unit, tiebreakUnit } = state.renderer;
  const rounds = range(seats[0]?.roundScores.length ?? 0);
  return (
    <Panel title="Score sheet">
      <div class="scrolling">
        <table class="sheet">
          <thead>
            <tr>
              <th>{rounds.length ? "Round" : "Player"}</th>
              {rounds.map((round) => (
                <th key={round}>{round + 1}</th>
              ))}
              {tiebreakUnit && <th>{tiebreakUnit}</th>}
              <th>{unit}</th>
            </tr>
          </thead>
          <tbody>
            {seats.map(({ roundScores, score, tiebreak }, seat) => (
              <tr key={state.name(seat)}>
                <th scope="row">
                  <Name>{state.name(seat)}</Name>
                </th>
                {rounds.map((round) => (
                  <td key={round}>{formatNumber(roundScores[round] ?? 0)}</td>
                ))}
                {tiebreakUnit && <td>{tiebreak}</td>}
                <td>{formatNumber(score)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Panel>
  );
}

/** Open for a player until they close it. */
export function Rules({ state, playing }: { state: TableState; playing: boolean }) {
  const closed = rulesClosed(state.match.gameId);
  return (
    <details
      class="panel"
      open={playing ? !closed.get() : undefined}
      onToggle={({ currentTarget }) => closed.set(currentTarget.open ? "" : "yes")}
    >
      <summary>How to play</summary>
      <RuleList state={state} />
    </details>
  );
}

export function RuleList({ state: { match, renderer } }: { state: TableState }) {
  return (
    <div class="rules">
      <ul>
        {renderer.rules.map((rule) => (
          <li key={rule}>{rule}</li>
        ))}
      </ul>
      <HouseRules match={match} />
    </div>
  );
}

/** The clock, a chosen seed, and the options that the game's rules do not tell. */
export function HouseRules({
  match: { gameId, options, timing, origin, tableRules },
}: {
  match: v1.Match;
}) {
  const game = useGame(gameId);
  const chosen = useMemo(() => (game && options ? optionsByName(game, options) : {}), [options]);
  // A plug-in's rules may speak of "the target" without saying what it is.
  const isUntold = (it: v1.Option) =>
    chosen[it.name] !== defaultOf(it) || (game?.schema.length && typeof defaultOf(it) === "number");
  const untold = game?.options.filter((it) => it.name in chosen && isUntold(it)) ?? [];
  const clock = describeClock(timing);
  const rules = [
    clock &&
      `The clock is ${clock}. A seat forfeits at ${pluralize(maxTimeoutsOf(timing), "timeout")}.`,
    origin?.chosenSeed && "The host chose the seed, and so may know every card.",
    tableRules?.playOn && "If a player gives up, a bot plays that seat to the end.",
    tableRules?.hints && "Players may ask for hints.",
    tableRules?.openCards && "Cards are open: after the match, everybody can see every hand.",
    ...untold.map(({ name, description }) =>
      chosen[name] === true
        ? description
        : `${description.replace(/\.$/, "")}: ${chosen[name] === false ? "no" : chosen[name]}.`,
    ),
  ].filter(Boolean);
  if (!rules.length) return null;
  return (
    <section class="house-rules" aria-label="At this table">
      <h3>At this table</h3>
      <ul>
        {rules.map((rule) => (
          <li key={rule}>{rule}</li>
        ))}
      </ul>
    </section>
  );
}

/** Where a match and its cards came from. */
export function OriginTags({ match: { origin, imported, tournamentId } }: { match: v1.Match }) {
  return (
    <>
      {origin?.fork && <span class="tag">Played on from move {origin.fork.moveNumber}</span>}
      {origin?.chosenSeed && <span class="tag">Chosen seed</span>}
      {imported && <span class="tag">From a file</span>}
      {tournamentId && (
        <a class="tag" href={to.tournament(tournamentId)}>
          Its tournament
        </a>
      )}
    </>
  );
}
