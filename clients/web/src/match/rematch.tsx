import type * as v1 from "cardhall-client/v1";
import { go, to } from "../routes";
import { client, useCommand, usePolled } from "../server";
import { MainButton } from "../shell/controls";
import { ErrorMessage } from "../shell/errors";
import { targetFor } from "../storage";
import type { TableState } from "../table/table-state";
import { formatList } from "../text";
import { joinRematch } from "./join";

export function Rematch({ state }: { state: TableState }) {
  const { matchId } = state.match;
  const { run, busy, error } = useCommand();
  const latest = usePolled((signal) => client.getMatch(targetFor(matchId), { signal }), []);
  const [notice, label] = describeOffer(latest.value?.rematch, state);
  const playAgain = async () => go(to.match(await joinRematch(matchId)));
  return (
    <>
      <p class="offer" aria-live="polite">
        {notice}
      </p>
      <ErrorMessage error={error} />
      <MainButton busy={busy} onClick={() => run(playAgain)}>
        {label}
      </MainButton>
    </>
  );
}

/** What to say of it, and what to write on the button. */
function describeOffer(offer: v1.RematchOffer | undefined, state: TableState): [string, string] {
  const { name, update } = state;
  const accepted = offer?.acceptedSeats ?? [];
  if (accepted.includes(update.seat ?? -1)) return ["", "Go to the rematch"];
  if (!accepted.length) return ["", "Play again"];
  const want = accepted.length > 1 ? "want" : "wants";
  return [`${formatList(accepted.map(name))} ${want} a rematch.`, "Accept the rematch"];
}
