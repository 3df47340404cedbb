import type * as v1 from "cardhall-client/v1";
import { entrantNames, Name } from "../names";
import { Panel } from "../shell/controls";
import { formatShare, wholePercent } from "./describe";

// Beyond this, cells hold only the share.
const MAX_WIDE_COLUMNS = 6;

interface CrossTableProps {
  standings: v1.Standing[];
  /** The entrants whose matches are listed. */
  pair: number[];
  onChoose: (pair: number[]) => void;
}

export function CrossTable({ standings, pair, onChoose }: CrossTableProps) {
  const large = standings.length > MAX_WIDE_COLUMNS;
  const name = entrantNames(standings);
  function cell({ entrant = 0, meetings }: v1.Standing, against: v1.Standing) {
    const met = meetings.find(({ opponent }) => opponent === against.entrant);
    const { opponent = 0, wins = 0, draws = 0, losses = 0 } = met ?? {};
    if (wins + draws + losses === 0) return "·";
    const share = (wins + draws / 2) / (wins + draws + losses);
    return (
      <button
        type="button"
        class={share > 0.5 ? "ahead" : "behind"}
        style={{ "--lean": `${100 * Math.sqrt(Math.abs(2 * share - 1))}%` }}
        title={`${name(entrant)} against ${name(opponent)}`}
        aria-pressed={pair[0] === entrant && pair[1] === opponent}
        onClick={() => onChoose([entrant, opponent])}
      >
        {large ? wholePercent(share) : formatShare(share)}
        <small class={large ? "visually-hidden" : ""}>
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
              {standings.map(({ entrant }, place) => (
                <th key={entrant} title={name(entrant)}>
                  {place + 1}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {standings.map((row, place) => (
              <tr key={row.entrant}>
                <th scope="row">
                  <div>
                    <small>{place + 1}</small> <Name>{name(row.entrant)}</Name>
                  </div>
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
          : "Each row’s score against each place, with its wins, draws and losses."}{" "}
        Choose a cell to list its matches.
      </p>
    </Panel>
  );
}
