import type { ComponentChildren } from "preact";
import { useTitle } from "../shell/catalog";
import { range } from "../words";
import { Flights } from "./flights";
import { Feed, Marks, Rules, ScoreSheet } from "./panels";
import { Seat } from "./seat";
import { type Moment, roundEndOf, sceneOf } from "./story";

interface TableProps {
  moment: Moment;
  /** The near seat's hand, when it can be played from. */
  hand?: ComponentChildren;
  clock?: (seat: number) => ComponentChildren;
  /** Covers the felt. */
  notice?: ComponentChildren;
  /** Goes under the felt. */
  bar: ComponentChildren;
  /** More for the side. */
  children?: ComponentChildren;
}

/** The table of any game, live or replayed. The viewer sits nearest, and play runs clockwise. */
export function Table({ moment, hand, clock, notice, bar, children }: TableProps) {
  const { match, drawing, update } = moment;
  const title = useTitle(match.gameId);
  const scene = sceneOf(moment);
  // The view moves on to the next round at once, while the last one is still being read.
  const ended = notice && roundEndOf(moment);
  const near = update.seat ?? 0;
  const others = range(match.seats.length - 1).map((at) => (near + 1 + at) % match.seats.length);
  const seat = (at: number, held?: ComponentChildren) =>
    scene?.seats[at] && (
      <Seat
        key={at}
        moment={moment}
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
          <Marks match={match} />
          <p>{drawing.goal}</p>
        </header>
        <div class="felt">
          <div class="layout" inert={Boolean(notice)}>
            <div class="far">{others.map((at) => seat(at))}</div>
            <div class="centre">{scene?.centre}</div>
            <div class="near">{seat(near, hand)}</div>
          </div>
          <Flights moment={moment} />
          {notice && <div class="veil">{notice}</div>}
        </div>
        {bar}
      </div>
      <aside>
        {scene && <ScoreSheet moment={moment} seats={scene.seats} />}
        {children}
        {hand && <Rules moment={moment} playing />}
        <Feed moment={moment} />
        {!hand && <Rules moment={moment} playing={false} />}
      </aside>
    </div>
  );
}
