import type * as v1 from "cardhall-client/v1";
import { entrantNames, Name } from "../names";
import { Panel } from "../shell/controls";
import { formatShare, wholePercent } from "./describe";
import type { Scale } from "./scale";

// Beyond this, cells hold only the share.
const MAX_WIDE_COLUMNS = 6;

interface CrossTableProps {
  standings: v1.Standing[];
  scale: Scale;
  /** The entrants whose matches are listed. */
  pair: number[];
  onChoose: (pair: number[]) => void;
}

/** From 0 for the least points to 1 for the most, with a half for breaking even. */
function shareOf(mean: number, { least, most, together }: v1.TournamentSettings_Points): number {
  if (together || least >= 0 || most <= 0) return (mean - least) / (most - least);
  return (1 + mean / (mean > 0 ? most : -least)) / 2;
}

export function CrossTable({ standings, scale, pair, onChoose }: CrossTableProps) {
  const large = standings.length > MAX_WIDE_COLUMNS;
  const name = entrantNames(standings);
  const { points } = scale;
  const versus = points?.together ? "with" : "against";
  const what = points ? `mean ${points.unit}` : "score";
  const detail = large
    ? !points && ", in percent"
    : !points?.together && ", with its wins, draws and losses";
  function cell({ entrant = 0, meetings }: v1.Standing, against: v1.Standing) {
    const met = meetings.find(({ opponent }) => opponent === against.entrant);
    const { opponent = 0, wins = 0, draws = 0, losses = 0 } = met ?? {};
    if (wins + draws + losses === 0) return "·";
    const share = points
      ? shareOf(met?.points ?? 0, points)
      : (wins + draws / 2) / (wins + draws + losses);
    return (
      <button
        type="button"
        class={share > 0.5 ? "ahead" : "behind"}
        style={{ "--lean": `${100 * Math.sqrt(Math.abs(2 * share - 1))}%` }}
        title={`${name(entrant)} ${versus} ${name(opponent)}`}
        aria-pressed={pair[0] === entrant && pair[1] === opponent}
        onClick={() => onChoose([entrant, opponent])}
      >
        {points ? scale.mean(met?.points) : large ? wholePercent(share) : formatShare(share)}
        {!points?.together && (
          <small class={large ? "visually-hidden" : ""}>
            {wins}–{draws}–{losses}
          </small>
        )}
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
        Each row’s {what} {versus} each place{detail}. Choose a cell to list its matches.
      </p>
    </Panel>
  );
}
