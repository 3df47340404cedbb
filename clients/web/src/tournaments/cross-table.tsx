import type * as v1 from "cardhall-client/v1";
import { Panel } from "../shell/controls";
import { percent } from "./facts";

// Beyond this, columns are headed by place and cells hold only the share.
const MOST_NAMED = 6;

interface CrossTableProps {
  standings: v1.Standing[];
  /** The entrants whose matches are listed. */
  pair: number[];
  onChoose: (pair: number[]) => void;
}

export function CrossTable({ standings, pair, onChoose }: CrossTableProps) {
  const large = standings.length > MOST_NAMED;
  function cell({ entrant = 0, name, meetings }: v1.Standing, against: v1.Standing) {
    const met = meetings.find(({ opponent }) => opponent === against.entrant);
    const { opponent = 0, wins = 0, draws = 0, losses = 0 } = met ?? {};
    if (wins + draws + losses === 0) return "·";
    const share = (wins + draws / 2) / (wins + draws + losses);
    return (
      <button
        type="button"
        class={share > 0.5 ? "ahead" : "behind"}
        style={{ "--lean": percent(Math.sqrt(Math.abs(2 * share - 1))) }}
        title={`${name} against ${against.name}`}
        aria-pressed={pair[0] === entrant && pair[1] === opponent}
        onClick={() => onChoose([entrant, opponent])}
      >
        {large ? Math.round(100 * share) : percent(share)}
        <small class={large ? "unseen" : ""}>
          {wins}–{draws}–{losses}
        </small>
      </button>
    );
  }
  return (
    <Panel title="Cross table">
      <div class="scrolling">
        <table class={large ? "cross large" : "cross"}>
          <thead>
            <tr>
              <td />
              {standings.map(({ entrant, name }, place) => (
                <th key={entrant} title={name}>
                  {large ? place + 1 : name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {standings.map((row, place) => (
              <tr key={row.entrant}>
                <th scope="row" title={row.name}>
                  {large && <small>{place + 1}</small>} {row.name}
                </th>
                {standings.map((column) => (
                  <td key={column.entrant}>{cell(row, column)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p class="hint">
        {large
          ? "Each row’s score against each place, in percent."
          : "Each row’s wins, draws and losses."}{" "}
        Choose a cell to list its matches.
      </p>
    </Panel>
  );
}
