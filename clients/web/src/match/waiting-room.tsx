import * as v1 from "cardhall-client/v1";
import { GameBanner } from "../lobby/banner";
import { useSeenEnding } from "../lobby/own-matches";
import { Name } from "../names";
import { go, to } from "../routes";
import { client, useCommand, useLoaded } from "../server";
import { useTitle } from "../shell/catalog";
import { Avatar, NameField, Panel, ShareLink } from "../shell/controls";
import { ErrorMessage } from "../shell/errors";
import { saveTokens, tokensFor } from "../storage";
import { describeOutcome, explainOutcome } from "../table/outcome";
import { HouseRules } from "../table/panels";
import type { TableState } from "../table/table-state";
import { defaultBotOf } from "../table-settings";
import { joinMatch, joinRematch } from "./join";

const matches = v1.MatchService.method;

export function WaitingRoom({ state }: { state: TableState }) {
  const { match, renderer, name, update } = state;
  const { matchId } = match;
  const { seat: token, owner, invitation } = tokensFor(matchId);
  const { run, busy, error } = useCommand();
  const title = useTitle(match.gameId);
  const oldSeat = useOwnSeat(match.origin?.rematchOf);
  useSeenEnding(update);
  if (update.outcome) {
    return (
      <div class="page narrow">
        <GameBanner
          renderer={renderer}
          title={title}
          line={
            update.outcome.gameFault
              ? explainOutcome(update.outcome, state)
              : describeOutcome(update.outcome, match.seats, name)
          }
        />
        <p class="buttons">
          {match.origin?.rematchOf && (
            <a class="button" href={to.match(match.origin.rematchOf)}>
              Back to the last match
            </a>
          )}
          <a class="button" href={to.lobby}>
            Back to the lobby
          </a>
        </p>
      </div>
    );
  }

  const button = (label: string, command: () => Promise<unknown>, style = "") => (
    <button type="button" class={style} disabled={busy} onClick={() => run(command)}>
      {label}
    </button>
  );
  // A rematch keeps each seat for its old player, whose old token takes it.
  const rematchOf = match.origin?.rematchOf ?? "";
  const sit = (seat: number) => (rematchOf ? joinRematch(rematchOf) : joinMatch(matchId, seat));
  const maySit = (seat: number) => !token && (!rematchOf || seat === oldSeat);
  const seatBot = (seat: number) =>
    client.call(
      matches.joinMatch,
      { matchId, seat, occupant: { case: "bot", value: defaultBotOf(renderer) } },
      { token: owner },
    );
  const leave = async () => {
    await client.call(matches.leaveMatch, { matchId }, { token });
    if (rematchOf && !owner) go(to.match(rematchOf)); // With no token, it may not see this table.
    saveTokens(matchId, { seat: "" });
  };
  const close = () => client.call(matches.abortMatch, { matchId }, { token: owner });

  return (
    <div class="page narrow">
      <GameBanner renderer={renderer} title={title} line={renderer.goal} />
      <Panel title="Waiting for players">
        {!token && !rematchOf && <NameField />}
        <HouseRules match={match} />
        <ul class="rows">
          {match.seats.map(({ seat = 0, taken, bot }) => (
            <li key={seat}>
              {taken ? <Avatar seat={seat} name={name(seat)} bot={bot} /> : <span class="avatar" />}
              <div>
                {taken ? (
                  <Name>{name(seat)}</Name>
                ) : (
                  <i>{rematchOf ? "Kept for its player" : "Open seat"}</i>
                )}
              </div>
              {!taken && owner && button("Seat a bot", () => seatBot(seat))}
              {!taken && maySit(seat) && button("Sit here", () => sit(seat), "primary")}
              {seat === update.seat && button("Leave", leave)}
            </li>
          ))}
        </ul>
        <ErrorMessage error={error} />
      </Panel>
      {!rematchOf && (
        <Panel title="Invite a friend">
          <p class="hint">Whoever has this link can take an open seat, or watch.</p>
          <ShareLink
            label="Invitation link"
            address={invitation ? to.invitation(invitation) : to.match(matchId)}
          />
        </Panel>
      )}
      {owner && <p class="buttons">{button("Close this table", close)}</p>}
    </div>
  );
}

/** The number of the seat that this browser holds in a match. */
function useOwnSeat(matchId = ""): number | undefined {
  const token = tokensFor(matchId).seat;
  return useLoaded(
    async (signal) => {
      if (!token) return;
      for await (const { seat } of client.watch(token, { after: "now", signal })) return seat;
    },
    [token],
  ).value;
}
