import type * as v1 from "cardhall-client/v1";
import { Panel } from "../shell/controls";
import { percent } from "./facts";

interface CrossTableProps {
  standings: v1.Standing[];
  /** The entrants whose matches are listed. */
  pair: number[];
  onChoose: (pair: number[]) => void;
}

export function CrossTable({ standings, pair, onChoose }: CrossTableProps) {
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
        {percent(share)}
        <small>
          {wins}–{draws}–{losses}
        </small>
      </button>
    );
  }
  return (
    <Panel title="Cross table">
      <div class="scrolling">
        <table class="cross">
          <thead>
            <tr>
              <td />
              {standings.map(({ entrant, name }) => (
                <th key={entrant}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {standings.map((row) => (
              <tr key={row.entrant}>
                <th scope="row">{row.name}</th>
                {standings.map((column) => (
                  <td key={column.entrant}>{cell(row, column)}</td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p class="hint">Each row’s wins, draws and losses. Choose a cell to list its matches.</p>
    </Panel>
  );
}
