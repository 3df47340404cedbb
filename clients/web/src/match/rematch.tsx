import { go, to } from "../routes";
import { client, useCommand, usePolled } from "../server";
import { MainButton } from "../shell/controls";
import { ErrorMessage } from "../shell/errors";
import { targetFor, tokensFor } from "../storage";
import type { TableState } from "../table/table-state";
import { joinRematch } from "./join";
import { describeOffer } from "./offer";

export function Rematch({ state }: { state: TableState }) {
  const { matchId } = state.match;
  const { run, busy, error } = useCommand();
  const latest = usePolled((signal) => client.getMatch(targetFor(matchId), { signal }), []);
  const isHost = Boolean(tokensFor(matchId).owner);
  const { notice, action } = describeOffer(
    latest.value?.rematch,
    state.name,
    state.update.seat,
    isHost,
  );
  async function playAgain(signal: AbortSignal) {
    const nextId = await joinRematch(matchId);
    if (nextId && !signal.aborted) go(to.match(nextId));
  }
  return (
    <>
      <p class="offer" aria-live="polite">
        {notice}
      </p>
      <ErrorMessage error={error} />
      {action && (
        <MainButton busy={busy} onClick={() => run(playAgain)}>
          {action}
        </MainButton>
      )}
    </>
  );
}
