import * as v1 from "cardhall-client/v1";
import { useState } from "preact/hooks";
import { go, to } from "../routes";
import { client, useCommand } from "../server";
import { Check } from "../shell/controls";
import { Problem } from "../shell/problem";
import { HOUSE_BOT, me, timingFor } from "../terms";
import { apiKey, keepNew, tokenFor } from "../wallet";
import { namesOf } from "../words";
import type { Recording } from "./recording";

/** Forks the match. The person takes the seat being viewed, or else the one to act. */
export function PlayOn({ recording, update }: { recording: Recording; update: v1.Update }) {
  const { match, drawing } = recording;
  const [reseed, setReseed] = useState(true);
  const { run, busy, error } = useCommand();
  if (update.seatToAct === undefined) return <p class="hint">Step back to play on from a move.</p>;
  const mine = update.seat ?? update.seatToAct;

  async function fork() {
    await recording.store();
    const { matchId } = match;
    const seating = match.seats.map(({ seat, bot }) => ({
      occupant:
        seat === mine
          ? ({ case: "player", value: me() } as const)
          : ({ case: "bot", value: bot || HOUSE_BOT } as const),
    }));
    const { match: made } = await client.call(
      v1.LogService.method.forkMatch,
      { matchId, moveNumber: update.moveNumber, reseed, seating, timing: timingFor(drawing) },
      // Where keys are needed, a match's own tokens may not fork it.
      { token: apiKey.get() ? undefined : tokenFor(matchId) },
    );
    if (!made) return;
    keepNew(made);
    go(to.match(made.matchId));
  }

  return (
    <div class="play-on">
      <Check label="Shuffle the unseen cards again" checked={reseed} onChange={setReseed} />
      <button type="button" class="primary" disabled={busy} onClick={() => run(fork)}>
        Play on from here as {namesOf(match.seats)(mine)}
      </button>
      <Problem error={error} />
    </div>
  );
}
