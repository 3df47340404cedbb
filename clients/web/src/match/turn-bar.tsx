import * as v1 from "cardhall-client/v1";
import { useState } from "preact/hooks";
import { to } from "../routes";
import { client, useCommand, useConnected } from "../server";
import { Check } from "../shell/controls";
import { ErrorMessage } from "../shell/errors";
import { skipsForcedMoves, tokensFor } from "../storage";
import { latestLine } from "../table/feed";
import { describeForfeit, forfeitsOf } from "../table/outcome";
import { seatsToAct } from "../table/table-state";
import { describeClock, maxTimeoutsOf } from "../table-settings";
import { asSentence, formatList, pluralize } from "../text";
import { Clock } from "./clock";
import type { LiveState } from "./follow";
import { MoveButtons } from "./move-buttons";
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
      {update.reaction > 0 && turn.prompt && <Clock state={state} seat={update.seat ?? 0} />}
      <MoveButtons moveNumber={update.moveNumber} turn={turn} />
      {mine?.forfeited && (
        <a class="button" href={to.lobby}>
          Back to the lobby
        </a>
      )}
      <ErrorMessage error={turn.refusal} lead="That move was refused: " />
      {mine && !mine.forfeited && (
        <footer>
          {describeClock(match.timing) && <OwnClock state={state} seat={mine} />}
          {match.tableRules?.hints && <Hint key={update.moveNumber} update={update} turn={turn} />}
          <ForcedMoves matchId={match.matchId} seat={mine} />
        </footer>
      )}
    </div>
  );
}

function statusOf(
  state: LiveState,
  { prompt, chosen }: Turn,
  connected: boolean,
): [string, string?] {
  const { seat, reaction, answer, outcome } = state.update;
  if (state.resume) return ["The round is over"];
  if (outcome) return ["The match is over"];
  const forfeit = forfeitsOf(state).find((it) => it.seat === seat);
  if (forfeit) {
    const standing = "You rank below everybody still playing. A bot plays out your seat.";
    return [`You ${describeForfeit(forfeit.reason)}`, standing];
  }
  if (!connected) {
    const stakes = describeClock(state.match.timing)
      ? "Your clock can still run out, unless the server itself is down."
      : "There is no clock, so the table will wait for you.";
    return ["Not connected", seat === undefined ? "This table may be out of date." : stakes];
  }
  if (prompt && reaction) {
    const race = reaction === v1.Reaction.FIRST_WINS ? "The first to speak is heard." : "";
    return ["Your chance to react", `${asSentence(latestLine(state) ?? "")} ${race}`];
  }
  if (prompt) return ["Your turn", prompt];
  const waited = seatsToAct(state.update);
  const others = waited.filter((it) => it !== seat).map(state.name);
  const choice = chosen && `You chose: ${chosen}`;
  if (reaction) return ["Waiting for any reaction…", choice];
  if (!answer && waited.includes(seat ?? -1)) return ["Making your move…"];
  const watching = seat === undefined ? "You are watching, so hands are hidden." : undefined;
  const verb = others.length > 1 ? "are choosing" : "is playing";
  return [others.length ? `${formatList(others)} ${verb}…` : "Playing…", choice ?? watching];
}

/** Whether a timeout has come since the player last chose a move. */
function timedOut({ history, update }: LiveState): boolean {
  const { FORCED, TIMEOUT } = v1.MoveMade_Cause;
  const moves = history.flatMap((it) => (it.case === "moveMade" ? [it.value] : []));
  return moves.findLast((it) => it.seat === update.seat && it.cause !== FORCED)?.cause === TIMEOUT;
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
      {!state.update.reaction && <Clock state={state} seat={seat} />}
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
    const { range } = option.legal;
    setLabel(range ? `${range.name} ${hint.number}` : option.label);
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
