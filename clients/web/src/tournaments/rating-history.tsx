/** A ladder's ratings over time: a line for each version, in its entrant's colour. */

import * as v1 from "cardhall-client/v1";
import { entrantNames, Name } from "../names";
import type { Query } from "../routes";
import { client, delay, useStream } from "../server";
import { Panel } from "../shell/controls";
import { ErrorMessage } from "../shell/errors";
import { useWidth } from "../shell/width";
import { pluralize, range } from "../text";
import { type Scale, scaleOf } from "./scale";

const REFRESH_MS = 10_000; // The server records ratings no more often.
const COLOURS = ["#f0c15b", "#6fc3f7", "#f78c8c", "#8fdc9a", "#c9a2f5", "#f1ede2"];
const DASHES = ["none", "8 4", "2 4", "10 4 2 4", "4 4", "16 4"];
const ANCHOR = 0;
const PLOT_HEIGHT = 260;
const LABEL = { width: 90, height: 15 };

type Point = v1.RatedVersion_Point;

export function RatingHistory({ tournament, query }: { tournament: v1.Tournament; query: Query }) {
  const { tournamentId, standings, endTime } = tournament;
  const rated = standings.filter((it) => it.entrant !== ANCHOR && it.versions.length > 0);
  const leaders = rated.slice(0, COLOURS.length).map(({ entrant = 0 }) => entrant);
  // The entrant who has each colour. The anchor, which has no line, stands for none.
  const byColour =
    query.get("plot").match(/\d+/g)?.map(Number) ?? leaders.toSorted((a, b) => a - b);
  const shown = byColour.filter((entrant) => rated.some((it) => it.entrant === entrant));
  const { value: versions = [], error } = useStream(
    async function* (signal) {
      while (shown.length > 0 && !signal.aborted) {
        if (!document.hidden) yield await historyOf(tournamentId, shown, signal);
        await delay(REFRESH_MS);
      }
    },
    [shown.join(), Boolean(endTime)],
  );
  const lines = versions.filter(({ entrant = 0 }) => shown.includes(entrant));
  const name = entrantNames(standings);
  const styleOf = (entrant = 0) => ({
    "--colour": COLOURS[byColour.indexOf(entrant)],
    "--dashes": DASHES[byColour.indexOf(entrant)],
  });
  function toggle(entrant = 0) {
    const colours = COLOURS.map((_, at) => byColour[at] ?? ANCHOR);
    const isShown = colours.includes(entrant);
    // With no colour free, the last is taken.
    const at = colours.indexOf(isShown ? entrant : ANCHOR);
    query.set({ plot: colours.with(at, isShown ? ANCHOR : entrant).join("-") });
  }
  return (
    <Panel title="Ratings over time">
      <ErrorMessage error={error} />
      {lines.length > 0 ? (
        <Plot
          scale={scaleOf(tournament)}
          versions={lines}
          styleOf={styleOf}
          hasBands={shown.length <= 2}
        />
      ) : (
        <p class="hint">{rated.length ? "Choose entrants to plot." : "Nobody has a rating yet."}</p>
      )}
      <p class="buttons history-legend">
        {rated.map(({ entrant = 0 }) => (
          <button
            key={entrant}
            type="button"
            aria-pressed={shown.includes(entrant)}
            style={styleOf(entrant)}
            onClick={() => toggle(entrant)}
          >
            <svg aria-hidden="true">
              <line x1="0" x2="100%" y1="50%" y2="50%" />
            </svg>
            <Name>{name(entrant)}</Name>
          </button>
        ))}
      </p>
      <p class="hint">
        Each version has a line, and 0 is <Name>{name(ANCHOR)}</Name>. Choose one or two entrants to
        see 95% intervals and the versions’ names.
      </p>
    </Panel>
  );
}

async function historyOf(tournamentId: string, entrants: number[], signal: AbortSignal) {
  const versions: v1.RatedVersion[] = [];
  const request = { tournamentId, entrants, pageToken: "" };
  do {
    const method = v1.TournamentService.method.listRatingHistory;
    const page = await client.call(method, request, { signal });
    versions.push(...page.versions);
    request.pageToken = page.nextPageToken;
  } while (request.pageToken);
  return versions;
}

interface PlotProps {
  versions: v1.RatedVersion[];
  styleOf: (entrant?: number) => Record<string, string | undefined>;
  hasBands: boolean;
  scale: Scale;
}

function Plot({ versions, styleOf, hasBands, scale }: PlotProps) {
  const points = versions.flatMap((it) => it.history);
  const times = points.map(timeOf);
  const [first, last] = [Math.min(...times), Math.max(...times)];
  // Early intervals are wide, so only the latest ones set the scale.
  const ends = hasBands ? versions.flatMap(({ latest }) => [latest?.low, latest?.high]) : [];
  const ticks = roundTicks(
    [0, ...points.map((it) => it.rating), ...ends].map((it = 0) => it),
    scale.grain,
  );
  const [bottom = 0, top = 1] = [ticks[0], ticks.at(-1)];
  const x = (point: Point) =>
    last > first ? (100 * (timeOf(point) - first)) / (last - first) : 50;
  const y = (rating = 0) => (100 * (top - rating)) / (top - bottom);
  const path = (history: Point[], figure: "rating" | "low" | "high") =>
    history.map((point) => `${x(point)},${y(point[figure])}`).join(" ");
  const [plot, width] = useWidth();
  const lifts = liftsFor(
    versions.map(({ version, latest }) => {
      if (!(hasBands && version && latest)) return undefined;
      const left = (x(latest) * width) / 100 - (x(latest) < 30 ? 0 : LABEL.width);
      return { left, top: (y(latest.rating) * PLOT_HEIGHT) / 100 };
    }),
  );
  return (
    <figure class="history">
      <div class="history-plot" ref={plot} style={{ height: PLOT_HEIGHT }}>
        {ticks.map((tick) => (
          <span key={tick} class={tick ? "tick" : "tick zero"} style={{ top: `${y(tick)}%` }}>
            <small>{scale.rating(tick)}</small>
          </span>
        ))}
        <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
          {versions.map(({ entrant, version, history }) => (
            <g key={`${entrant} ${version}`} style={styleOf(entrant)}>
              {hasBands && (
                <polygon points={`${path(history, "low")} ${path(history.toReversed(), "high")}`} />
              )}
              <polyline points={path(history, "rating")} />
            </g>
          ))}
        </svg>
        {versions.map(
          ({ entrant, version, latest }, at) =>
            latest && (
              <span
                key={`${entrant} ${version}`}
                class={x(latest) < 30 ? "end early" : "end"}
                title={describe(version, latest, scale)}
                style={{
                  left: `${x(latest)}%`,
                  top: `${y(latest.rating)}%`,
                  ...styleOf(entrant),
                }}
              >
                {lifts[at] !== undefined && (
                  <bdi style={{ maxWidth: LABEL.width, translate: `0 ${-lifts[at]}px` }}>
                    {version}
                  </bdi>
                )}
              </span>
            ),
        )}
      </div>
      <figcaption>
        {[...new Set([first, (first + last) / 2, last])].map((time) => (
          <small key={time}>{formatTime(time, last - first)}</small>
        ))}
      </figcaption>
    </figure>
  );
}

/** How far to lift each label clear of the later ones. One that has no room near by is left out. */
function liftsFor(labels: ({ left: number; top: number } | undefined)[]): (number | undefined)[] {
  const placed: { left: number; top: number }[] = [];
  const isClear = (left: number, top: number) =>
    placed.every(
      (it) => Math.abs(it.left - left) >= LABEL.width || Math.abs(it.top - top) >= LABEL.height,
    );
  const lifts = labels.toReversed().map((label) => {
    if (!label) return undefined;
    const lift = [0, -1.6, 1, -2.6, 2]
      .map((rows) => rows * LABEL.height)
      .find((it) => isClear(label.left, label.top - it));
    if (lift !== undefined) placed.push({ left: label.left, top: label.top - lift });
    return lift;
  });
  return lifts.reverse();
}

function describe(version: string, { rating = 0, matches = 0 }: Point, scale: Scale): string {
  const figures = `${scale.rating(rating)} after ${pluralize(matches, "match", "matches")}`;
  return version ? `${version}: ${figures}` : figures;
}

function timeOf({ time }: Point): number {
  return 1000 * Number(time?.seconds ?? 0);
}

function formatTime(time: number, span: number): string {
  const hours = span / 3_600_000;
  return new Date(time).toLocaleString("en", {
    ...(hours > 12 && { month: "short", day: "numeric" }),
    ...(hours < 72 && { hour: "numeric", minute: "2-digit" }),
    ...(hours < 0.1 && { second: "2-digit" }),
  });
}

/** Up to seven round numbers that span these ratings. */
function roundTicks(ratings: number[], grain: number): number[] {
  const [low, high] = [Math.min(...ratings) - grain, Math.max(...ratings) + grain];
  const steps = range(12).flatMap((power) => [10, 20, 50].map((it) => it * grain * 10 ** power));
  const step = steps.find((it) => high - low <= 5 * it) ?? high - low;
  const start = Math.floor(low / step);
  return range(Math.ceil(high / step) - start + 1).map((it) => step * (start + it));
}
