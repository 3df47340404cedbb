/** What lies beside the felt. */

import { toJson } from "@bufbuild/protobuf";
import * as v1 from "cardhall-client/v1";
import type { SeatScene } from "../games/drawing";
import { defaultOf, useGame } from "../shell/catalog";
import { Panel } from "../shell/controls";
import { rulesClosed } from "../wallet";
import { figure, range } from "../words";
import { lineFor, type Moment } from "./story";

const FEED_EVENTS = 400;

export function ScoreSheet({ moment, seats }: { moment: Moment; seats: SeatScene[] }) {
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
              <th>{moment.drawing.unit}</th>
            </tr>
          </thead>
          <tbody>
            {seats.map(({ roundScores, score }, seat) => (
              <tr key={moment.name(seat)}>
                <th scope="row">{moment.name(seat)}</th>
                {rounds.map((round) => (
                  <td key={round}>{figure(roundScores[round] ?? 0)}</td>
                ))}
                <td>{figure(score)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Panel>
  );
}

export function Feed({ moment }: { moment: Moment }) {
  const lines = moment.history.slice(-FEED_EVENTS).flatMap((it) => {
    const text = lineFor(it, moment);
    return text ? [{ it, text }] : [];
  });
  return (
    <Panel title="What happened">
      <div class="feed" role="log">
        {lines.reverse().map(({ it, text }) => (
          <p key={it} class={it.case === "moveMade" ? "" : "news"}>
            {text}
          </p>
        ))}
      </div>
    </Panel>
  );
}

/** Open for a player until they close it. */
export function Rules({ moment, playing }: { moment: Moment; playing: boolean }) {
  const { match, drawing } = moment;
  const closed = rulesClosed(match.gameId);

  return (
    <details
      class="panel rules"
      open={playing ? !closed.get() : undefined}
      onToggle={({ currentTarget }) => closed.set(currentTarget.open ? "" : "yes")}
    >
      <summary>How to play</summary>
      <ul>
        {drawing.rules.map((rule) => (
          <li key={rule}>{rule}</li>
        ))}
      </ul>
      <HouseRules match={match} />
    </details>
  );
}

/** The options that differ from the defaults. */
export function HouseRules({ match: { gameId, options } }: { match: v1.Match }) {
  const json = options && toJson(v1.GameOptionsSchema, options, { useProtoFieldName: true });
  const chosen: Record<string, unknown> = Object.values(json ?? {})[0] ?? {};
  const changed = useGame(gameId)?.options.filter((it) => chosen[it.name] !== defaultOf(it));
  if (!changed?.length) return null;
  return (
    <ul class="house-rules" aria-label="At this table">
      {changed.map(({ name, description, kind }) => (
        <li key={name}>
          <b>At this table:</b>{" "}
          {kind.case === "flag" ? description : description.replace(/\.$/, `: ${chosen[name]}.`)}
        </li>
      ))}
    </ul>
  );
}

/** What everybody should know of where a match's cards came from. */
export function Marks({ match: { origin, imported } }: { match: v1.Match }) {
  return (
    <>
      {origin?.fork && <span class="tag">Played on from move {origin.fork.moveNumber}</span>}
      {origin?.chosenSeed && <span class="tag">Chosen deal</span>}
      {imported && <span class="tag">From a file</span>}
    </>
  );
}
