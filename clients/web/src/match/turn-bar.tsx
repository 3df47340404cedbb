import * as v1 from "cardhall-client/v1";
import { useState } from "preact/hooks";
import { to } from "../routes";
import { client, useCommand, useConnected } from "../server";
import { Check, Confirmation } from "../shell/controls";
import { ErrorMessage } from "../shell/errors";
import { skipsForcedMoves, tokensFor } from "../storage";
import { describeForfeit, forfeitsOf } from "../table/outcome";
import { maxTimeoutsOf } from "../table-settings";
import { pluralize } from "../text";
import { Clock } from "./clock";
import type { LiveState } from "./follow";
import type { Turn } from "./turn";

/** Always on screen, so it holds all that a player must not miss. */
export function TurnBar({ state, turn }: { state: LiveState; turn: Turn }) {
  const { match, update } = state;
  const connected = useConnected();
  const mine = update.outcome ? undefined : match.seats[update.seat ?? -1];
  const [heading, detail] = statusOf(state, turn, connected);
  return (
    <div class={turn.prompt ? "bar yours" : "bar"}>
      <p role="status">
        <b>{heading}</b>
        {mine && !mine.forfeited && timedOut(state) && (
          <strong>Your time ran out, so the server moved for you.</strong>
        )}
        {detail}
      </p>
      <MoveButtons moveNumber={update.moveNumber} turn={turn} />
      {mine?.forfeited && (
        <a class="button" href={to.lobby}>
          Back to the lobby
        </a>
      )}
      <ErrorMessage error={turn.refusal} lead="That move was refused: " />
      {mine && !mine.forfeited && (
        <footer>
          {update.clock && <OwnClock state={state} seat={mine} />}
          {match.tableRules?.hints && <Hint key={update.moveNumber} update={update} turn={turn} />}
          <ForcedMoves matchId={match.matchId} seat={mine} />
        </footer>
      )}
    </div>
  );
}

function statusOf(state: LiveState, { prompt }: Turn, connected: boolean): [string, string?] {
  const { seat, seatToAct, clock, outcome } = state.update;
  if (state.resume) return ["The round is over"];
  if (outcome) return ["The match is over"];
  const forfeit = forfeitsOf(state).find((it) => it.seat === seat);
  if (forfeit) {
    const standing = "You rank below everybody still playing. A bot plays out your seat.";
    return [`You ${describeForfeit(forfeit.reason)}`, standing];
  }
  if (!connected) {
    const stakes = clock
      ? "Your clock can still run out, unless the server itself is down."
      : "There is no clock, so the table will wait for you.";
    return ["Not connected", seat === undefined ? "This table may be out of date." : stakes];
  }
  if (prompt) return ["Your turn", prompt];
  if (seatToAct === seat) return ["Making your move…"];
  const watching = seat === undefined ? "You are watching, so hands are hidden." : undefined;
  return [`${state.name(seatToAct)} is playing…`, watching];
}

/** Whether a timeout has come since the player last chose a move. */
function timedOut({ history, update }: LiveState): boolean {
  const { FORCED, TIMEOUT } = v1.MoveMade_Cause;
  const moves = history.flatMap((it) => (it.case === "moveMade" ? [it.value] : []));
  return moves.findLast((it) => it.seat === update.seat && it.cause !== FORCED)?.cause === TIMEOUT;
}

function MoveButtons({ moveNumber, turn }: { moveNumber?: number; turn: Turn }) {
  const { selection, make, unconfirmed, cancel } = turn;
  if (unconfirmed) {
    return (
      <Confirmation
        warning={unconfirmed.warning}
        action={`${unconfirmed.label} anyway`}
        onConfirm={() => make(unconfirmed)}
        onCancel={cancel}
      />
    );
  }
  const { ready, options, picked } = selection;
  const needsCards = options.some(({ cards }) => cards) && !ready.some(({ cards }) => cards);
  return (
    <div class="buttons moves">
      {needsCards && (
        <button type="button" disabled>
          {picked.length ? "Pick another card" : "Pick a raised card"}
        </button>
      )}
      {ready.map((option, at) => (
        <button
          key={`${moveNumber} ${option.legal.index}`}
          type="button"
          class={option.highlighted || (at === 0 && !needsCards) ? "primary" : ""}
          onClick={() => turn.choose(option)}
        >
          {option.label}
        </button>
      ))}
    </div>
  );
}

function OwnClock({
  state,
  seat: { seat = 0, timeouts = 0 },
}: {
  state: LiveState;
  seat: v1.Seat;
}) {
  const left = maxTimeoutsOf(state.match.timing) - timeouts;
  return (
    <p class="own-clock">
      <Clock state={state} seat={seat} />
      {pluralize(left, timeouts ? "more timeout" : "timeout")} to forfeit
    </p>
  );
}

/** Says what a bot would play, and picks its cards. The player still makes the move. */
function Hint({ update: { matchId, moveNumber }, turn }: { update: v1.Update; turn: Turn }) {
  const { run, busy, error } = useCommand();
  const [label, setLabel] = useState("");
  const { selection } = turn;
  async function ask() {
    const token = tokensFor(matchId).seat;
    const hint = await client.call(v1.MatchService.method.getHint, { matchId }, { token });
    const option = selection.options.find(({ legal }) => legal.index === hint.move?.index);
    if (!option || hint.moveNumber !== moveNumber) return;
    turn.onPick(selection.placesOf(option));
    setLabel(option.label);
  }
  if (selection.options.length < 2) return null;
  return (
    <>
      <button type="button" disabled={busy} onClick={() => run(ask)}>
        Hint
      </button>
      <span class="advice" aria-live="polite">
        {label && `A bot would choose: ${label}`}
      </span>
      <ErrorMessage error={error} />
    </>
  );
}

function ForcedMoves({ matchId, seat }: { matchId: string; seat: v1.Seat }) {
  const { run, error } = useCommand();
  const [checked, setChecked] = useState(seat.forcedMoves);
  async function change(enabled: boolean) {
    setChecked(enabled);
    try {
      const token = tokensFor(matchId).seat;
      await client.call(v1.MatchService.method.setForcedMoves, { matchId, enabled }, { token });
    } catch (error) {
      setChecked(!enabled);
      throw error;
    }
    skipsForcedMoves.set(enabled ? "yes" : "");
  }
  return (
    <>
      <Check label="Skip forced moves" checked={checked} onChange={(it) => run(() => change(it))} />
      <ErrorMessage error={error} />
    </>
  );
}
