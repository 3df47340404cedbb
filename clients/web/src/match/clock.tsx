import { type Timestamp, timestampFromMs, timestampMs } from "@bufbuild/protobuf/wkt";
import { useEffect, useState } from "preact/hooks";
import { seatsToAct } from "../table/table-state";
import { millisecondsOf } from "../table-settings";
import type { LiveState } from "./follow";

const URGENT_MS = 10_000;

/** The time left to each seat that is waited for, and the others' banks. */
export function Clock({ state, seat }: { state: LiveState; seat: number }) {
  const { update, match, skewMs } = state;
  const deadline = deadlineOf(seat, state);
  if (deadline) return <Countdown deadline={deadline} skewMs={skewMs} />;
  const bankMs = millisecondsOf(update.clock?.banks[seat]);
  if (!bankMs || match.seats[seat]?.bot) return null;
  return (
    <span class="clock" role="timer" aria-label="Time bank">
      {formatTime(bankMs)}
    </span>
  );
}

/** The update gives one deadline, and those of seats asked together differ by their banks. */
function deadlineOf(seat: number, { update, match }: LiveState): Timestamp | undefined {
  const { clock, reaction } = update;
  const waited = seatsToAct(update).filter((it) => reaction || !match.seats[it]?.bot);
  if (!clock?.deadline || !waited.includes(seat)) return;
  if (reaction) return clock.deadline;
  const bankMs = (it: number) => millisecondsOf(clock.banks[it]);
  const own = waited.filter((it) => it === update.seat);
  const givenMs = Math.min(...(own.length ? own : waited).map(bankMs));
  return timestampFromMs(timestampMs(clock.deadline) - givenMs + bankMs(seat));
}

export function Countdown({ deadline, skewMs }: { deadline: Timestamp; skewMs: number }) {
  const [, setTicks] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), 250);
    return () => clearInterval(timer);
  }, []);
  const leftMs = timestampMs(deadline) - skewMs - Date.now();
  const style = leftMs < URGENT_MS ? "clock running urgent" : "clock running";
  return (
    <span class={style} role="timer" aria-label="Time left">
      {formatTime(leftMs)}
    </span>
  );
}

function formatTime(ms: number): string {
  const seconds = Math.max(0, Math.ceil(ms / 1000));
  if (seconds >= 7200) return `${Math.floor(seconds / 3600)} h`;
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}
