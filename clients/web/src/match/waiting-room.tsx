import * as v1 from "cardhall-client/v1";
import { Cover } from "../lobby/cover";
import { to } from "../routes";
import { client, useCommand } from "../server";
import { useTitle } from "../shell/catalog";
import { Avatar, NameField, Panel, ShareLink } from "../shell/controls";
import { Problem } from "../shell/problem";
import { HouseRules } from "../table/panels";
import { type Moment, verdictOf } from "../table/story";
import { HOUSE_BOT, me } from "../terms";
import { passesFor } from "../wallet";

const matches = v1.MatchService.method;

export function WaitingRoom(props: { moment: Moment; setSeat: (token: string) => void }) {
  const { match, drawing, name, update } = props.moment;
  const { matchId } = match;
  const { seat: token, owner, invitation } = passesFor(matchId);
  const { run, busy, error } = useCommand();
  const title = useTitle(match.gameId);
  if (update.outcome) {
    return (
      <div class="page narrow">
        <Cover drawing={drawing} title={title} line={verdictOf(update.outcome, name)} />
      </div>
    );
  }

  const button = (label: string, command: () => Promise<unknown>, style = "") => (
    <button type="button" class={style} disabled={busy} onClick={() => run(command)}>
      {label}
    </button>
  );
  const sit = async (seat: number) =>
    props.setSeat((await client.joinMatch(invitation ?? owner ?? matchId, me(), { seat })).token);
  const seatBot = (seat: number) =>
    client.call(
      matches.joinMatch,
      { matchId, seat, occupant: { case: "bot", value: HOUSE_BOT } },
      { token: owner },
    );
  const leave = async () => {
    await client.call(matches.leaveMatch, { matchId }, { token });
    props.setSeat("");
  };
  const close = () => client.call(matches.abortMatch, { matchId }, { token: owner });

  return (
    <div class="page narrow">
      <Cover drawing={drawing} title={title} line={drawing.goal} />
      <Panel title="Waiting for players">
        {!token && <NameField />}
        <ul class="rows">
          {match.seats.map(({ seat = 0, taken, bot }) => (
            <li key={seat}>
              {taken ? <Avatar seat={seat} name={name(seat)} bot={bot} /> : <span class="avatar" />}
              <div>{taken ? name(seat) : <i>Open seat</i>}</div>
              {!taken && owner && button("Seat a bot", () => seatBot(seat))}
              {!taken && !token && button("Sit here", () => sit(seat), "primary")}
              {seat === update.seat && button("Leave", leave)}
            </li>
          ))}
        </ul>
        <HouseRules match={match} />
        <Problem error={error} />
      </Panel>
      {!match.origin?.rematchOf && (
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
