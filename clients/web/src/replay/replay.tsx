import * as v1 from "cardhall-client/v1";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Spread } from "../cards/card";
import { to } from "../routes";
import { delay, useLoaded } from "../server";
import { Panel, Select, ShareLink } from "../shell/controls";
import { Pending, Problem } from "../shell/problem";
import { ResultNotice, RoundNotice } from "../table/notices";
import { Spot } from "../table/piles";
import { type Moment, roundEndOf } from "../table/story";
import { Table } from "../table/table";
import { namesOf, range } from "../words";
import { PlayOn } from "./play-on";
import { ScorePlot } from "./plot";
import type { Recording, Vantage } from "./recording";
import { Transport } from "./transport";

const STEP_MS = 800;
const ROUND_END_MS = 4000;
// A drag of the scrubber asks only for the positions that it rests on.
const SETTLE_MS = 40;

interface ReplayProps {
  recording: Recording;
  /** `move`, and `view`: "all", "table" or a seat. */
  query: URLSearchParams;
  children?: ComponentChildren;
}

export function Replay({ recording, query, children }: ReplayProps) {
  const { match, steps, stored } = recording;
  const last = steps.length - 1;
  const name = namesOf(match.seats);
  const views: [string, string][] = [
    ["all", "All cards"],
    ...range(match.seats.length).map((seat): [string, string] => [String(seat), name(seat)]),
    ["table", "A spectator"],
  ];
  const within = (move: number) => Math.max(0, Math.min(last, Math.trunc(move) || 0));
  const [move, setMove] = useState(within(Number(query.get("move"))));
  const [view, setView] = useState(views.find(([it]) => it === query.get("view"))?.[0] ?? "all");
  const [playing, setPlaying] = useState(false);
  const [dismissed, setDismissed] = useState<Moment>();
  const address = to.replay(match.matchId, { move: String(move), view });

  const { value: moment, error } = useLoaded(
    async (signal): Promise<Moment | undefined> => {
      await delay(SETTLE_MS);
      const update = await recording.position({ moveNumber: move, viewer: viewerOf(view) }, signal);
      const here = location.hash.startsWith(to.replay(match.matchId));
      if (here && !signal.aborted) history.replaceState(null, "", address);
      const past = steps.slice(0, move + 1).flat();
      const seated = update && { ...match, seats: update.seats };
      return seated && { match: seated, drawing: recording.drawing, name, update, history: past };
    },
    [move, view],
  );

  useEffect(() => {
    if (!playing || moment?.update.moveNumber !== move) return;
    if (move === last) return setPlaying(false);
    const timer = setTimeout(() => setMove(move + 1), roundEndOf(moment) ? ROUND_END_MS : STEP_MS);
    return () => clearTimeout(timer);
  }, [playing, moment, move]);

  if (!moment) return <Pending error={error} />;
  const seek = (move: number) => {
    setPlaying(false);
    setMove(within(move));
  };
  const play = () => {
    if (move === last) setMove(0);
    setPlaying(!playing);
  };
  return (
    <Table
      moment={moment}
      notice={dismissed !== moment && noticeFor(moment, () => setDismissed(moment))}
      bar={
        <div class="bar">
          <Transport move={move} last={last} playing={playing} onSeek={seek} onPlay={play} />
          <Select label="View" value={view} choices={views} onChange={setView} />
          <Problem error={error} />
        </div>
      }
    >
      <ScorePlot recording={recording} move={move} onSeek={seek} />
      <Panel title="This move">
        {children}
        {stored && <ShareLink label="Link to this move" address={address} />}
        {stored && match.private && <p class="hint">It opens only for those who were invited.</p>}
        <PlayOn recording={recording} update={moment.update} />
      </Panel>
      <FaceDownCards moment={moment} />
    </Table>
  );
}

function viewerOf(view: string): Vantage["viewer"] {
  if (view === "all") return { case: "allCards", value: true };
  if (view === "table") return { case: "spectator", value: true };
  return { case: "seat", value: Number(view) };
}

function noticeFor(moment: Moment, dismiss: () => void) {
  const [end, { outcome }] = [roundEndOf(moment), moment.update];
  const button = (
    <button type="button" onClick={dismiss}>
      Show the table
    </button>
  );
  if (outcome) {
    return (
      <ResultNotice moment={moment} outcome={outcome}>
        {button}
      </ResultNotice>
    );
  }
  return (
    end && (
      <RoundNotice moment={moment} end={end}>
        {button}
      </RoundNotice>
    )
  );
}

function FaceDownCards({ moment: { drawing, name, update } }: { moment: Moment }) {
  const view = update.view?.game.value;
  const piles = view?.hidden.filter((it) => it.place?.zone !== v1.Zone.HAND && it.cards.length);
  if (!piles?.length) return null;
  return (
    <details class="panel face-down">
      <summary>Face-down piles, top first</summary>
      {piles.map(({ place, cards }) => (
        <Spot key={place?.seat} label={place?.seat === undefined ? "Draw pile" : name(place.seat)}>
          <Spread faces={cards.map((card) => drawing.face(card, view)).reverse()} />
        </Spot>
      ))}
    </details>
  );
}
