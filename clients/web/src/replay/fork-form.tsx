import type * as v1 from "cardhall-client/v1";
import { useState } from "preact/hooks";
import { Name, namesOf } from "../names";
import { go, to } from "../routes";
import { useCommand } from "../server";
import { Check } from "../shell/controls";
import { ErrorMessage } from "../shell/errors";
import { saveNewMatch } from "../storage";
import { defaultBotOf, localPlayer, tableRulesFor, timingFor } from "../table-settings";
import type { Recording } from "./recording";

/** Forks the match. The person takes the seat being viewed, or else the one to act. */
export function ForkForm({ recording, update }: { recording: Recording; update: v1.Update }) {
  const { match, renderer } = recording;
  const [reseed, setReseed] = useState(true);
  const { run, busy, error } = useCommand();
  if (update.seatToAct === undefined) return <p class="hint">Step back to play on from a move.</p>;
  const mine = update.seat ?? update.seatToAct;

  async function fork() {
    const seating = match.seats.map(({ seat, bot }) => ({
      occupant:
        seat === mine
          ? ({ case: "player", value: localPlayer() } as const)
          : ({ case: "bot", value: bot || defaultBotOf(renderer) } as const),
    }));
    const { match: made } = await recording.fork({
      moveNumber: update.moveNumber,
      reseed,
      seating,
      timing: timingFor(renderer),
      tableRules: tableRulesFor(1),
    });
    if (!made) return;
    saveNewMatch(made);
    go(to.match(made.matchId));
  }

  return (
    <div class="fork-form">
      <Check label="Shuffle the face-down piles again" checked={reseed} onChange={setReseed} />
      <p class="hint">Either way, every hand stays as it is.</p>
      <button type="button" class="primary" disabled={busy} onClick={() => run(fork)}>
        <span>
          Play on from here as <Name>{namesOf(match.seats)(mine)}</Name>
        </span>
      </button>
      <ErrorMessage error={error} />
    </div>
  );
}
