import { timestampMs } from "@bufbuild/protobuf/wkt";
import { useEffect, useState } from "preact/hooks";
import { millisecondsOf } from "../terms";
import type { LiveMoment } from "./follow";

const URGENT_MS = 10_000;

/** The time left to the seat to act, and the others' banks. */
export function Clock({
  moment: { update, match, skewMs },
  seat,
}: {
  moment: LiveMoment;
  seat: number;
}) {
  const deadline = update.seatToAct === seat ? update.clock?.deadline : undefined;
  const [, setTicks] = useState(0);
  useEffect(() => {
    if (!deadline) return;
    const timer = setInterval(() => setTicks((ticks) => ticks + 1), 250);
    return () => clearInterval(timer);
  }, [deadline]);

  const bankMs = millisecondsOf(update.clock?.banks[seat]);
  if (!deadline && (!bankMs || match.seats[seat]?.bot)) return null;
  const leftMs = deadline ? timestampMs(deadline) - skewMs - Date.now() : bankMs;
  const state = deadline ? (leftMs < URGENT_MS ? "running urgent" : "running") : "";
  return (
    <span class={`clock ${state}`} role="timer" aria-label={deadline ? "Time left" : "Time bank"}>
      {written(leftMs)}
    </span>
  );
}

function written(ms: number): string {
  const seconds = Math.max(0, Math.ceil(ms / 1000));
  if (seconds >= 7200) return `${Math.floor(seconds / 3600)} h`;
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}
