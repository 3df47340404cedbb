import { timestampMs } from "@bufbuild/protobuf/wkt";
import * as v1 from "cardhall-client/v1";
import { descriptionsFor, rendererOf } from "../games";
import { namesOf } from "../names";
import { client, delay } from "../server";
import { openSummary } from "../storage";
import {
  clearedTable,
  eventsOf,
  isShownMove,
  type MatchEvent,
  roundEndOf,
  type TableState,
} from "../table/table-state";
import { millisecondsOf } from "../table-settings";

export interface LiveState extends TableState {
  /** The server's clock less this one's. */
  skewMs: number;
  /** Set while a round's summary is open. It closes the summary and lets the match go on. */
  resume?: () => void;
}

const SPECTATOR_READING_MS = 7000;
const MIN_READING_MS = 3000;
// Moves that piled up behind a round's summary are shown at this share of the bots' pace.
const CATCH_UP_PACE = 0.6;
// A finished trick stays for this long, however quickly the next is led.
const TRICK_MS = 1500;
// At a table with a clock, moves older than this are not worth the player's time to watch.
const MAX_LAG_MS = 10_000;

/** A match as a person should see it: its past at once, and then a move at a time. */
export async function* follow(target: string, signal: AbortSignal): AsyncGenerator<LiveState> {
  const match = await client.getMatch(target, { signal });
  const options = { ...descriptionsFor(match), signal };
  let state: LiveState | undefined;
  for await (const update of client.watch(target, options)) {
    state = nextState(state, match, update);
    if ((update.sequence ?? 0) >= (match.sequence ?? 0)) break;
  }
  if (!state) return;
  yield* reopenSummary(state, target, signal);
  yield state;
  if (state.update.outcome) return;

  const gapMs = millisecondsOf(match.timing?.botPace) * CATCH_UP_PACE;
  const after = state.update.sequence;
  let shownAt = 0;
  for await (const update of client.watch(target, { ...options, after, eachMove: true })) {
    const ownMove = eventsOf(update).some((it) => isChoiceOf(update.seat, it));
    const holdMs = holdsTable(state) ? Math.max(gapMs, TRICK_MS) : gapMs;
    state = nextState(state, match, update);
    const isMove = eventsOf(update).some(isShownMove);
    if (!skipsPauses(state)) {
      const waitMs = shownAt + holdMs - performance.now();
      // A chance to react is short, and must not be spent on watching.
      if (waitMs > 0 && isMove && !ownMove && !update.reaction) await delay(waitMs);
      if (roundEndOf(state)) yield* showSummary(state, signal);
    }
    yield state;
    if (isMove) shownAt = performance.now();
  }
}

function nextState(last: LiveState | undefined, match: v1.Match, update: v1.Update): LiveState {
  const seats = update.seats.length ? update.seats : (last?.match ?? match).seats;
  return {
    match: { ...match, seats },
    renderer: rendererOf(match.gameId),
    name: namesOf(seats, update.seat),
    update,
    history: [...(last?.history ?? []), ...eventsOf(update)],
    // Any delay makes the server's clock look slow, so the greatest reading is the truest.
    skewMs: Math.max(last?.skewMs ?? -Infinity, clockSkewOf(update)),
  };
}

/** The server's clock less this one's, by an update that has just arrived. */
export function clockSkewOf({ clock }: v1.Update): number {
  return clock?.serverTime ? timestampMs(clock.serverTime) - Date.now() : -Infinity;
}

function isChoiceOf(seat: number | undefined, event: MatchEvent): boolean {
  if (event.case !== "moveMade") return false;
  return event.value.seat === seat && event.value.cause !== v1.MoveMade_Cause.FORCED;
}

/** A built-in game's views show all that happens, and a summary shows a round's last trick. */
function holdsTable(state: LiveState): boolean {
  return Boolean(state.renderer.usesDescriptions) && clearedTable(state) && !roundEndOf(state);
}

/** A player who has forfeited wants the result, and one whose clock may be running the present. */
function skipsPauses({ match, update, skewMs }: LiveState): boolean {
  const time = update.events.at(-1)?.time;
  const lagMs = update.clock && time ? Date.now() + skewMs - timestampMs(time) : 0;
  const mine = match.seats[update.seat ?? -1];
  return mine !== undefined && (mine.forfeited || lagMs > MAX_LAG_MS);
}

/** A player with no clock reads for as long as they like. */
async function* showSummary(state: LiveState, signal: AbortSignal): AsyncGenerator<LiveState> {
  const { matchId, seat, clock, events, pauseEndTime } = state.update;
  let resume = () => {};
  const closed = new Promise<void>((resolve) => {
    resume = resolve;
  });
  const pauseMs = pauseEndTime ? timestampMs(pauseEndTime) - state.skewMs - Date.now() : 0;
  if (seat === undefined) setTimeout(resume, SPECTATOR_READING_MS);
  else if (clock) setTimeout(resume, Math.max(pauseMs, MIN_READING_MS));
  openSummary(matchId).set(String((events[0]?.sequence ?? 1) - 1));
  yield { ...state, resume };
  await closed;
  if (!signal.aborted) openSummary(matchId).set("");
}

/** Shows again the summary that was open when this tab was reloaded. */
async function* reopenSummary(present: LiveState, target: string, signal: AbortSignal) {
  const after = Number(openSummary(present.match.matchId).get());
  if (!after || after >= present.history.length) return;
  const before = { ...present, history: present.history.slice(0, after) };
  const options = { ...descriptionsFor(present.match), after, eachMove: true, signal };
  for await (const update of client.watch(target, options)) {
    const state = nextState(before, present.match, update);
    if (roundEndOf(state)) yield* showSummary(state, signal);
    return;
  }
}
