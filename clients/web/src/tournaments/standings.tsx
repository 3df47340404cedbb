import type * as v1 from "cardhall-client/v1";
import { entrantNames, Name } from "../names";
import { Panel } from "../shell/controls";
import { pluralize } from "../text";
import { formatLikelihood, formatShare } from "./describe";
import type { Scale } from "./scale";

const cpuAMove = (thinking: v1.Thinking | undefined) =>
  thinking ? `${((1000 * thinking.cpuSeconds) / thinking.moves).toFixed(1)}\u00a0ms` : "–";

interface Props {
  standings: v1.Standing[];
  over: boolean;
  anchor: string | undefined;
  scale: Scale;
}

export function Standings({ standings, over, anchor, scale }: Props) {
  const ends = standings.flatMap(({ low = 0, high = 0 }) => [-low, high]).filter(Number.isFinite);
  const axisLimit = 1.05 * Math.max(scale.grain, ...ends);
  const name = entrantNames(standings);
  // With no results on one side, or a place that a disqualification fixed, there is nothing to say.
  const compared = standings.map(
    (it, place) =>
      it.beatsNext !== undefined &&
      [it, standings[place + 1]].every((each) => each?.deals && !each.disqualified),
  );
  const close = standings.flatMap(({ clearOfNext }, place) =>
    compared[place] && !clearOfNext ? [`${place + 1} v ${place + 2}`] : [],
  );
  const hasAdjusted = standings.some((it) => it.adjusted);
  const showsThinking = standings.some((it) => it.thinking);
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
              {hasAdjusted && <th>Adjusted</th>}
              <th class="wide-only">{scale.points ? `Mean ${scale.points.unit}` : "Score"}</th>
              <th class="wide-only">Matches</th>
              {showsThinking && <th class="wide-only">CPU a move</th>}
              <th class="wide-only">Better than the next</th>
            </tr>
          </thead>
          <tbody>
            {standings.map((it, place) => (
              <tr key={it.entrant}>
                <td>
                  <span class={place || it.matchesNeeded ? "rank" : "rank first"}>{place + 1}</span>
                </td>
                <th scope="row">
                  <Name>{name(it.entrant)}</Name>
                  {it.version && (
                    <small>
                      <Name>{it.version}</Name>
                    </small>
                  )}
                  {it.matchesNeeded > 0 && (
                    <small>
                      provisional, {pluralize(it.matchesNeeded, "match", "matches")} short
                    </small>
                  )}
                  <small>{describeFaults(it, over)}</small>
                </th>
                <td>
                  <b>{it.score === undefined ? "–" : scale.rating(it.rating)}</b>
                </td>
                <td class="interval">
                  {it.score !== undefined && (
                    <Interval standing={it} axisLimit={axisLimit} scale={scale} />
                  )}
                </td>
                {hasAdjusted && (
                  <td class="adjusted">
                    <Estimate scale={scale} estimate={it.adjusted} />
                  </td>
                )}
                <td class="wide-only">
                  {it.score === undefined
                    ? "–"
                    : scale.points
                      ? scale.mean(it.points)
                      : formatShare(it.score)}
                </td>
                <td class="wide-only">{it.matches}</td>
                {showsThinking && <td class="wide-only">{cpuAMove(it.thinking)}</td>}
                <td class="wide-only">
                  {compared[place] && formatLikelihood(it.beatsNext ?? 0)}
                  {compared[place] && (
                    <small>{it.clearOfNext ? "a clear lead" : "too close to call"}</small>
                  )}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {close.length > 0 && (
        <p class="hint phone-only">Places too close to call: {close.join(", ")}.</p>
      )}
      <p class="hint">
        {describeScale(scale, anchor)}
        {hasAdjusted && " Adjusted has the luck of the cards taken out."}
        {standings.some((it) => it.matchesNeeded) &&
          " Provisional versions are listed below those that have played enough."}
      </p>
    </Panel>
  );
}

function describeScale({ points, isScore }: Scale, anchor: string | undefined): string {
  if (isScore) return `A rating is the ${points?.unit} that a bot can expect with this field.`;
  const unit = points ? `in ${points.unit} a match` : "on the Elo scale";
  const zero = anchor ? `the rating of ${anchor}` : "the field’s average";
  return `Ratings are ${unit}. The upright line is 0, ${zero}.`;
}

function Estimate({
  estimate,
  scale,
}: {
  estimate: v1.Standing_Estimate | undefined;
  scale: Scale;
}) {
  if (!estimate) return <>–</>;
  const { rating, low = 0, high = 0 } = estimate;
  return (
    <>
      {scale.rating(rating)}
      <small>±{scale.size((high - low) / 2)}</small>
    </>
  );
}

interface IntervalProps {
  standing: v1.Standing;
  axisLimit: number;
  scale: Scale;
}

function Interval({ standing, axisLimit, scale }: IntervalProps) {
  const x = (rating = 0) => `${Math.max(0, Math.min(100, 50 + (50 * rating) / axisLimit))}%`;
  return (
    <>
      <svg aria-hidden="true">
        <line class="zero" x1="50%" x2="50%" y1="0" y2="100%" />
        <line class="span" x1={x(standing.low)} x2={x(standing.high)} y1="50%" y2="50%" />
        <circle cx={x(standing.rating)} cy="50%" r="5" />
      </svg>
      <small style={{ "--at": x(standing.rating) }}>
        {scale.rating(standing.low)} to {scale.rating(standing.high)}
      </small>
    </>
  );
}

function describeFaults({ disqualified, connected, faults }: v1.Standing, over: boolean): string {
  const counts = {
    timeout: faults?.timeouts,
    error: faults?.errors,
    forfeit: faults?.forfeits,
    absence: faults?.absences,
    "reported fault": faults?.reported,
  };
  return [
    disqualified ? "disqualified" : !connected && !over && "not connected",
    ...Object.entries(counts).map(([fault, count]) => count && pluralize(count, fault)),
  ]
    .filter(Boolean)
    .join(", ");
}
