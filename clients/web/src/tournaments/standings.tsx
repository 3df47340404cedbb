import type * as v1 from "cardhall-client/v1";
import { Panel } from "../shell/controls";
import { counted, signed } from "../words";
import { percent } from "./facts";

const elo = (rating = 0) => signed(Math.round(rating));

export function Standings({ standings, over }: { standings: v1.Standing[]; over: boolean }) {
  const ends = standings.flatMap(({ low = 0, high = 0 }) => [-low, high]).filter(Number.isFinite);
  const reach = 1.05 * Math.max(1, ...ends);
  const close = standings.flatMap(({ beatsNext, clearOfNext }, place) =>
    beatsNext === undefined || clearOfNext ? [] : [`${place + 1} v ${place + 2}`],
  );
  return (
    <Panel title="Standings">
      <div class="scrolling">
        <table class="standings">
          <thead>
            <tr>
              <th>#</th>
              <th>Entrant</th>
              <th>Rating</th>
              <th>95% interval</th>
              <th class="extra">Score</th>
              <th class="extra">Matches</th>
              <th class="extra">Better than the next</th>
            </tr>
          </thead>
          <tbody>
            {standings.map((it, place) => (
              <tr key={it.entrant}>
                <td>
                  <span class={place ? "rank" : "rank first"}>{place + 1}</span>
                </td>
                <th scope="row">
                  {it.name}
                  <small>{troublesOf(it, over)}</small>
                </th>
                <td>
                  <b>{it.score === undefined ? "–" : elo(it.rating)}</b>
                </td>
                <td class="interval">
                  {it.score !== undefined && <Interval standing={it} reach={reach} />}
                </td>
                <td class="extra">{it.score === undefined ? "–" : percent(it.score)}</td>
                <td class="extra">{it.matches}</td>
                <td class="extra">
                  {it.beatsNext !== undefined && percent(it.beatsNext)}
                  {it.beatsNext !== undefined && (
                    <small>{it.clearOfNext ? "a clear lead" : "too close to call"}</small>
                  )}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {close.length > 0 && <p class="hint brief">Places too close to call: {close.join(", ")}.</p>}
      <p class="hint">Ratings are on the Elo scale. The upright line is 0, the field’s average.</p>
    </Panel>
  );
}

function Interval({ standing, reach }: { standing: v1.Standing; reach: number }) {
  const x = (rating = 0) => `${Math.max(0, Math.min(100, 50 + (50 * rating) / reach))}%`;
  return (
    <>
      <svg aria-hidden="true">
        <line class="zero" x1="50%" x2="50%" y1="0" y2="100%" />
        <line class="span" x1={x(standing.low)} x2={x(standing.high)} y1="50%" y2="50%" />
        <circle cx={x(standing.rating)} cy="50%" r="5" />
      </svg>
      <small style={{ "--at": x(standing.rating) }}>
        {elo(standing.low)} to {elo(standing.high)}
      </small>
    </>
  );
}

function troublesOf({ disqualified, connected, faults }: v1.Standing, over: boolean): string {
  const counts = {
    timeout: faults?.timeouts,
    error: faults?.errors,
    forfeit: faults?.forfeits,
    absence: faults?.absences,
    "reported fault": faults?.reported,
  };
  return [
    disqualified ? "disqualified" : !connected && !over && "not connected",
    ...Object.entries(counts).map(([fault, count]) => count && counted(count, fault)),
  ]
    .filter(Boolean)
    .join(", ");
}
