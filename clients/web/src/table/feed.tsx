import * as v1 from "cardhall-client/v1";
import { payloadOf } from "../games/renderer";
import { Panel } from "../shell/controls";
import { range } from "../text";
import { describeForfeit, describeOutcome } from "./outcome";
import { isShownMove, pastTenseAt, roundEndAt, type TableState } from "./table-state";

const MAX_EVENTS = 400;

const CAUSES: Partial<Record<v1.MoveMade_Cause, string>> = {
  [v1.MoveMade_Cause.TIMEOUT]: " (out of time, so the server chose)",
  [v1.MoveMade_Cause.STAND_IN]: " (a bot is standing in)",
  [v1.MoveMade_Cause.FORCED]: " (forced)",
};

/** The latest events in words, up to and including the one at the index `last`. */
export function Feed({ state, last }: { state: TableState; last?: number }) {
  const { history } = state;
  const indexes = range((last ?? history.length - 1) + 1).slice(-MAX_EVENTS);
  return (
    <Panel title="What happened">
      <div class="feed" role="log">
        {indexes.reverse().map((index) => {
          const text = lineAt(index, state);
          const style = history[index]?.case === "moveMade" ? "" : "game-event";
          return (
            text && (
              <p key={index} class={style}>
                {text}
              </p>
            )
          );
        })}
      </div>
    </Panel>
  );
}

export function latestLine(state: TableState, last = state.history.length - 1) {
  const index = range(last + 1).findLast((it) => lineAt(it, state));
  return index === undefined ? "" : lineAt(index, state);
}

function lineAt(index: number, state: TableState): string | undefined {
  const { match, renderer, name, history } = state;
  const it = history[index];
  switch (it?.case) {
    case "moveMade": {
      if (!isShownMove(it)) return;
      const mover = name(it.value.seat) + (renderer.quotesMoves ? ":" : "");
      return `${mover} ${pastTenseAt(index, state)}${CAUSES[it.value.cause] ?? ""}`;
    }
    case "gameEvent": {
      const [event, end] = [payloadOf(it.value), roundEndAt(index, state)];
      if (end) return `Round ${end.round} ended. ${end.reason}`;
      return event && renderer.describeEvent(event, name);
    }
    case "seatForfeited":
      return `${name(it.value.seat)} ${describeForfeit(it.value.reason)}`;
    case "clockCredited":
      return "The server was away, and the clock was put back";
    case "reseeded":
      return "The face-down piles were shuffled again. Every hand stayed as it was";
    case "tokenReissued":
      return `The seat of ${name(it.value.seat)} may have changed hands`;
    case "matchEnded":
      return (
        it.value.outcome && describeOutcome(it.value.outcome, match.seats, name, renderer.hasTeams)
      );
  }
}
