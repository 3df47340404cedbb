import * as v1 from "cardhall-client/v1";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Spread } from "../cards/card";
import { toldTo } from "../games/plug-in/secrets";
import { payloadOf } from "../games/renderer";
import { namesOf } from "../names";
import { to, useQuery } from "../routes";
import { delay, useLoaded } from "../server";
import { useGame } from "../shell/catalog";
import { Panel, Select, ShareLink } from "../shell/controls";
import { ErrorMessage, Loading } from "../shell/errors";
import { Captioned } from "../table/piles";
import { MatchSummary, RoundSummary } from "../table/summaries";
import { Table } from "../table/table";
import { roundEndOf, type TableState } from "../table/table-state";
import { range } from "../text";
import { ForkForm } from "./fork-form";
import { PlaybackControls } from "./playback-controls";
import { ScorePlot } from "./plot";
import type { Recording, Vantage } from "./recording";
import { useReview } from "./review";
import { ReviewMarks, Verdict } from "./review-bar";
import { ReviewPanel } from "./review-panel";

const STEP_MS = 800;
const ROUND_END_MS = 4000;
// A drag of the scrubber asks only for the positions that it rests on.
const DEBOUNCE_MS = 40;

interface ReplayProps {
  recording: Recording;
  children?: ComponentChildren;
}

/** The address holds `move`, `view` ("all", "table" or a seat), and `review` if one is wanted. */
export function Replay({ recording, children }: ReplayProps) {
  const query = useQuery();
  const { match, steps, stored, ownSeat } = recording;
  const last = steps.length - 1;
  const name = namesOf(match.seats);
  const views = viewsOf(recording);
  const firstView = match.hidesCards ? String(ownSeat ?? "table") : "all";
  const within = (move: number) => Math.max(0, Math.min(last, Math.trunc(move) || 0));
  const [move, setMove] = useState(within(Number(query.get("move"))));
  const [view, setView] = useState(
    views.find(([it]) => it === query.get("view"))?.[0] ?? firstView,
  );
  const [playing, setPlaying] = useState(false);
  const [dismissed, setDismissed] = useState<TableState>();
  const hasSearch = useGame(match.gameId)?.bots.includes("search");
  const mayReview = !match.hidesCards || ownSeat !== undefined;
  const review = useReview(recording, mayReview && Boolean(query.get("review")));
  const address = to.replay(match.matchId, {
    move: String(move),
    view,
    ...(review && { review: "1" }),
  });

  const { value: state, error } = useLoaded(
    async (signal): Promise<TableState | undefined> => {
      await delay(DEBOUNCE_MS);
      const update = await recording.position({ moveNumber: move, viewer: viewerOf(view) }, signal);
      if (!signal.aborted) query.set({ move: String(move), view });
      const reader = view === "all" ? view : update?.seat;
      const past = steps.slice(0, move + 1).flatMap((step) => step.map((it) => toldTo(reader, it)));
      const seated = update && { ...match, seats: update.seats };
      return seated && { match: seated, renderer: recording.renderer, name, update, history: past };
    },
    [move, view],
  );

  useEffect(() => {
    if (!playing || state?.update.moveNumber !== move) return;
    if (move === last) return setPlaying(false);
    const timer = setTimeout(() => setMove(move + 1), roundEndOf(state) ? ROUND_END_MS : STEP_MS);
    return () => clearTimeout(timer);
  }, [playing, state, move]);

  if (!state) return <Loading error={error} />;
  const seek = (move: number) => {
    setPlaying(false);
    setMove(within(move));
  };
  const play = () => {
    if (move === last) setMove(0);
    setPlaying(!playing);
  };
  const viewer = viewerOf(view);
  const seat = viewer?.case === "seat" ? viewer.value : undefined;
  const choices = review?.moves.filter((it) => seat === undefined || it.seat === seat) ?? [];
  const reviewed = { choices, name, move, last, onSeek: seek };
  // A round's first move is chosen at the position that also ends the round before.
  const atMistake = !playing && choices.some((it) => it.mistake && it.moveNumber === move);
  return (
    <Table
      state={state}
      summary={dismissed !== state && !atMistake && summaryFor(state, () => setDismissed(state))}
      bar={
        <div class="bar">
          {review && <Verdict {...reviewed} spectator={view === "table"} />}
          <PlaybackControls
            move={move}
            last={last}
            playing={playing}
            onSeek={seek}
            onPlay={play}
            marks={<ReviewMarks {...reviewed} />}
          />
          <Select label="View" value={view} choices={views} onChange={setView} />
          <ErrorMessage error={error} />
        </div>
      }
    >
      <ScorePlot recording={recording} move={move} onSeek={seek} />
      {hasSearch && mayReview && (
        <ReviewPanel {...reviewed} review={review} onStart={() => query.set({ review: "1" })} />
      )}
      <Panel title="This move">
        {children}
        {stored && <ShareLink label="Link to this move" address={address} />}
        {stored && match.private && <p class="hint">It opens only for those who were invited.</p>}
        {match.hidesCards ? (
          <p class="hint">
            Cards that nobody showed stay hidden in this match, so you cannot play on from it.
          </p>
        ) : (
          <ForkForm recording={recording} update={state.update} />
        )}
      </Panel>
      <FaceDownCards state={state} />
    </Table>
  );
}

function viewsOf({ match, ownSeat }: Recording): [string, string][] {
  const name = namesOf(match.seats);
  const seats = range(match.seats.length)
    .filter((seat) => !match.hidesCards || seat === ownSeat)
    .map((seat): [string, string] => [String(seat), name(seat)]);
  const all: [string, string][] = match.hidesCards ? [] : [["all", "All cards"]];
  return [...all, ...seats, ["table", "A spectator"]];
}

function viewerOf(view: string): Vantage["viewer"] {
  if (view === "all") return { case: "allCards", value: true };
  if (view === "table") return { case: "spectator", value: true };
  return { case: "seat", value: Number(view) };
}

function summaryFor(state: TableState, dismiss: () => void) {
  const [end, { outcome }] = [roundEndOf(state), state.update];
  const button = (
    <button type="button" onClick={dismiss}>
      Show the table
    </button>
  );
  if (outcome) {
    return (
      <MatchSummary state={state} outcome={outcome}>
        {button}
      </MatchSummary>
    );
  }
  return (
    end && (
      <RoundSummary state={state} end={end}>
        {button}
      </RoundSummary>
    )
  );
}

function FaceDownCards({ state: { renderer, name, update } }: { state: TableState }) {
  const view = payloadOf(update.view);
  const piles = view?.hidden.filter((it) => it.place?.zone !== v1.Zone.HAND && it.cards.length);
  if (!piles?.length) return null;
  return (
    <details class="panel face-down">
      <summary>Face-down piles, top first</summary>
      {piles.map(({ place, cards }) => (
        <Captioned
          key={place?.seat}
          label={place?.seat === undefined ? "Draw pile" : name(place.seat)}
        >
          <Spread faces={cards.map((card) => renderer.face(card, view)).reverse()} />
        </Captioned>
      ))}
    </details>
  );
}
