import { timestampMs } from "@bufbuild/protobuf/wkt";
import type * as v1 from "cardhall-client/v1";
import { drawingOf } from "../games";
import { client, delay } from "../server";
import { happeningsOf, type Moment, roundEndOf } from "../table/story";
import { millisecondsOf } from "../terms";
import { namesOf } from "../words";

export interface LiveMoment extends Moment {
  /** The server's clock less this one's. */
  skewMs: number;
  /** Set while the end of a round is being read. It lets the match go on. */
  carryOn?: () => void;
}

const SPECTATOR_READING_MS = 7000;
const LEAST_READING_MS = 3000;
// Moves that piled up behind the end of a round are shown at this share of the bots' pace.
const CATCHING_UP = 0.6;

/** A match as a person should see it: its past at once, and then a move at a time. */
export async function* follow(target: string, signal: AbortSignal): AsyncGenerator<LiveMoment> {
  const match = await client.getMatch(target, { signal });
  let moment: LiveMoment | undefined;
  for await (const update of client.watch(target, { signal })) {
    moment = advanced(moment, match, update);
    if ((update.sequence ?? 0) >= (match.sequence ?? 0)) break;
  }
  if (!moment) return;
  yield moment;
  if (moment.update.outcome) return;

  const gapMs = millisecondsOf(match.timing?.botPace) * CATCHING_UP;
  const after = moment.update.sequence;
  let shownAt = 0;
  for await (const update of client.watch(target, { after, eachMove: true, signal })) {
    const waitMs = shownAt + gapMs - performance.now();
    if (waitMs > 0 && moment.update.seatToAct !== update.seat) await delay(waitMs);
    moment = advanced(moment, match, update);
    if (roundEndOf(moment)) yield* whileRead(moment);
    yield moment;
    if (update.events.length) shownAt = performance.now();
  }
}

function advanced(last: LiveMoment | undefined, match: v1.Match, update: v1.Update): LiveMoment {
  const seats = update.seats.length ? update.seats : (last?.match ?? match).seats;
  const serverTime = update.clock?.serverTime;
  return {
    match: { ...match, seats },
    drawing: drawingOf(match.gameId),
    name: namesOf(seats, update.seat),
    update,
    history: [...(last?.history ?? []), ...happeningsOf(update)],
    // Any delay makes the server's clock look slow, so the greatest reading is the truest.
    skewMs: Math.max(
      last?.skewMs ?? -Infinity,
      serverTime ? timestampMs(serverTime) - Date.now() : -Infinity,
    ),
  };
}

/** A player with no clock reads for as long as they like. */
async function* whileRead(moment: LiveMoment): AsyncGenerator<LiveMoment> {
  const { seat, clock } = moment.update;
  let carryOn = () => {};
  const read = new Promise<void>((resolve) => {
    carryOn = resolve;
  });
  const pauseMs = Math.max(millisecondsOf(moment.match.timing?.roundPause), LEAST_READING_MS);
  if (seat === undefined) setTimeout(carryOn, SPECTATOR_READING_MS);
  else if (clock) setTimeout(carryOn, pauseMs);
  yield { ...moment, carryOn };
  await read;
}
