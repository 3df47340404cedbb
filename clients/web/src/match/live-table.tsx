import * as v1 from "cardhall-client/v1";
import { useState } from "preact/hooks";
import { useSeenEnding } from "../lobby/own-matches";
import { to } from "../routes";
import { client, useCommand } from "../server";
import { Confirmation, MainButton } from "../shell/controls";
import { ErrorMessage } from "../shell/errors";
import { tokensFor } from "../storage";
import { PileMoves } from "../table/piles";
import { MatchSummary, RoundSummary } from "../table/summaries";
import { Table } from "../table/table";
import { newCardsOf, roundEndOf } from "../table/table-state";
import { Clock } from "./clock";
import type { LiveState } from "./follow";
import { Hand } from "./hand";
import { Meanwhile } from "./meanwhile";
import { Rematch } from "./rematch";
import { useTurn } from "./turn";
import { TurnBar } from "./turn-bar";

export function LiveTable({ state }: { state: LiveState }) {
  const { match, update, resume } = state;
  const turn = useTurn(state);
  useSeenEnding(update);
  const mine = match.seats[update.seat ?? -1];
  const end = resume && roundEndOf(state);
  const summary = end ? (
    <RoundSummary key={end.round} state={state} end={end}>
      {mine && <Meanwhile state={state} />}
      <MainButton onClick={resume}>Continue</MainButton>
    </RoundSummary>
  ) : (
    update.outcome && (
      <MatchSummary state={state} outcome={update.outcome}>
        {(mine || tokensFor(match.matchId).owner) && <Rematch state={state} />}
        <a class="button" href={to.replay(match.matchId)}>
          Watch the replay
        </a>
      </MatchSummary>
    )
  );
  return (
    <PileMoves.Provider value={turn.pileMove}>
      <Table
        state={state}
        hand={
          mine && <Hand selection={turn.selection} drawn={newCardsOf(state)} onPick={turn.onPick} />
        }
        clock={(seat) => <Clock state={state} seat={seat} />}
        summary={summary}
        bar={<TurnBar state={state} turn={turn} />}
      >
        {mine && !mine.forfeited && !update.outcome && <Resign state={state} />}
      </Table>
    </PileMoves.Provider>
  );
}

function Resign({ state: { match, resume } }: { state: LiveState }) {
  const { matchId } = match;
  const { run, busy, error } = useCommand();
  const [asking, setAsking] = useState(false);
  const token = tokensFor(matchId).seat;
  async function resign() {
    await client.call(v1.MatchService.method.resign, { matchId }, { token });
    resume?.(); // An open summary would hold the result back.
  }
  return (
    <div class="resign">
      {busy ? (
        <p aria-live="polite">Resigning…</p>
      ) : asking ? (
        <Confirmation
          warning="You will rank below everybody still playing, whatever your score."
          action="Resign anyway"
          onConfirm={() => run(resign)}
          onCancel={() => setAsking(false)}
        />
      ) : (
        <button type="button" onClick={() => setAsking(true)}>
          Resign
        </button>
      )}
      <ErrorMessage error={error} />
    </div>
  );
}
