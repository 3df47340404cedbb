import type { ComponentChildren } from "preact";
import { useTitle } from "../shell/catalog";
import { range } from "../text";
import { CardAnimations } from "./card-animations";
import { Feed } from "./feed";
import { Latest } from "./latest";
import { OriginTags, Rules, ScoreSheet } from "./panels";
import { Seat } from "./seat";
import { roundEndOf, sceneOf, type TableState } from "./table-state";

interface TableProps {
  state: TableState;
  /** The near seat's hand, when it can be played from. */
  hand?: ComponentChildren;
  clock?: (seat: number) => ComponentChildren;
  /** Covers the felt. */
  summary?: ComponentChildren;
  /** Goes under the felt. */
  bar: ComponentChildren;
  /** More for the side. */
  children?: ComponentChildren;
}

/** The table of any game, live or replayed. The viewer sits nearest, and play runs clockwise. */
export function Table({ state, hand, clock, summary, bar, children }: TableProps) {
  const { match, renderer, update } = state;
  const title = useTitle(match.gameId);
  const scene = sceneOf(state);
  // The view moves on to the next round at once, so it is hidden behind the last one's summary.
  const ended = summary ? roundEndOf(state) : undefined;
  const betweenRounds = ended && !update.outcome;
  const lastTold = betweenRounds ? ended.index : undefined;
  const near = update.seat ?? 0;
  const others = range(match.seats.length - 1).map((at) => (near + 1 + at) % match.seats.length);
  const seat = (at: number, held?: ComponentChildren) =>
    scene?.seats[at] && (
      <Seat
        key={at}
        state={state}
        seat={at}
        scene={scene.seats[at]}
        clock={clock?.(at)}
        hand={held}
      />
    );
  return (
    <div class="table" data-move={update.moveNumber}>
      <div class="play">
        <header class="heading">
          <h1>{title}</h1>
          <span class="tag">{ended ? `Round ${ended.round}` : scene?.stage}</span>
          <OriginTags match={match} />
          <p>{scene?.goal || renderer.goal}</p>
        </header>
        <Latest state={state} last={lastTold} />
        <div class="felt">
          <div class={betweenRounds ? "layout concealed" : "layout"} inert={Boolean(summary)}>
            <div class="far">{others.map((at) => seat(at))}</div>
            <div class="centre">{scene?.centre}</div>
            <div class="near">{seat(near, hand)}</div>
          </div>
          <CardAnimations state={state} />
          {summary && <div class="overlay">{summary}</div>}
        </div>
        {bar}
      </div>
      <aside>
        {scene && <ScoreSheet state={state} seats={scene.seats} />}
        {children}
        {hand && <Rules state={state} playing />}
        <Feed state={state} last={lastTold} />
        {!hand && <Rules state={state} playing={false} />}
      </aside>
    </div>
  );
}
