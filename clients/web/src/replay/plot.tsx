import { useMemo } from "preact/hooks";
import { namesOf } from "../names";
import { Panel } from "../shell/controls";
import { gameEventsOf } from "../table/table-state";
import { formatNumber, range } from "../text";
import type { Recording } from "./recording";

const [LEFT, RIGHT, TOP, BOTTOM] = [28, 296, 8, 104];
// Lines differ in their dashes as well as their colour.
const DASHES = ["", "7 3", "2 3", "9 3 2 3", "4 4", "13 3", "2 6", "7 3 2 3 2 3", "4 8"];

interface PlotProps {
  recording: Recording;
  move: number;
  onSeek: (move: number) => void;
}

export function ScorePlot({ recording, move, onSeek }: PlotProps) {
  const { match, renderer, steps } = recording;
  const name = namesOf(match.seats);
  const seats = range(match.seats.length);
  const last = Math.max(1, steps.length - 1);
  const x = (move: number) => LEFT + ((RIGHT - LEFT) * move) / last;

  const { scores, ticks, y, lines } = useMemo(() => {
    let now = seats.map(() => 0);
    const scores = steps.map((step) => {
      now = gameEventsOf(step).reduce(renderer.scoresAfter, now);
      // A game that is not scored by round has its only scores in its result.
      const end = step.find((it) => it.case === "matchEnded");
      return end?.value.outcome?.result?.scores ?? now;
    });
    const ticks = ticksFor(
      scores.reduce((least, row) => Math.min(least, ...row), 0),
      scores.reduce((most, row) => Math.max(most, ...row), 1),
    );
    const [low, high] = [Math.min(...ticks), Math.max(...ticks)];
    const y = (score: number) => BOTTOM - ((BOTTOM - TOP) * (score - low)) / (high - low);
    const lines = seats.map((seat) =>
      scores.map((row, at) => `${at ? `H${x(at)}V` : `M${LEFT} `}${y(row[seat] ?? 0)}`).join(""),
    );
    return { scores, y, lines, ticks };
  }, [recording]);

  // Its events then tell nothing of the scores on the way, and a flat line would be untrue.
  if (renderer.usesDescriptions && !scores.slice(0, -1).flat().some(Boolean)) return null;

  function seek({ currentTarget, clientX }: PointerEvent) {
    const box = (currentTarget as Element).getBoundingClientRect();
    const at = (300 * (clientX - box.left)) / box.width;
    onSeek(Math.round((last * (at - LEFT)) / (RIGHT - LEFT)));
  }

  const stroke = (seat: number, d?: string) => (
    <path key={seat} class={`series hue-${seat}`} d={d} stroke-dasharray={DASHES[seat]} />
  );
  return (
    <Panel title={`${renderer.unit} by move`}>
      <svg
        class="plot"
        viewBox="0 0 300 112"
        role="img"
        aria-label="Plot of scores"
        onPointerUp={seek}
      >
        {ticks.map((tick) => (
          <g key={tick}>
            <path class="rule" d={`M${LEFT} ${y(tick)}H${RIGHT}`} />
            <text x={LEFT - 5} y={y(tick) + 3}>
              {formatNumber(tick)}
            </text>
          </g>
        ))}
        {seats.map((seat) => stroke(seat, lines[seat]))}
        <path class="cursor" d={`M${x(move)} 0V112`} />
      </svg>
      <ul class="legend">
        {seats.map((seat) => (
          <li key={seat}>
            <svg viewBox="0 0 24 4" aria-hidden="true">
              {stroke(seat, "M0 2H24")}
            </svg>
            {name(seat)}: <b>{formatNumber(scores[move]?.[seat] ?? 0)}</b>
          </li>
        ))}
      </ul>
    </Panel>
  );
}

/** A few round scores, evenly spaced, that span these two. */
function ticksFor(low: number, high: number): number[] {
  const steps = range(6).flatMap((power) => [1, 2, 5].map((digit) => digit * 10 ** power));
  const step = steps.find((it) => high - low <= 5 * it) ?? high - low;
  const first = Math.floor(low / step);
  return range(Math.ceil(high / step) - first + 1).map((at) => (first + at) * step);
}
