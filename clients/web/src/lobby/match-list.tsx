import { timestampDate } from "@bufbuild/protobuf/wkt";
import * as v1 from "cardhall-client/v1";
import { DRAWINGS } from "../games";
import { to } from "../routes";
import { client, type Loaded } from "../server";
import { useTitle } from "../shell/catalog";
import { Panel } from "../shell/controls";
import { Problem } from "../shell/problem";
import { verdictOf } from "../table/story";
import { passesFor } from "../wallet";
import { counted, namesOf } from "../words";
import { Fan } from "./cover";

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export async function latestMatches(status: v1.MatchStatus, pageSize: number, signal: AbortSignal) {
  const request = { filter: { statuses: [status] }, pageSize };
  return (await client.call(v1.MatchService.method.listMatches, request, { signal })).matches;
}

export function MatchList(props: { title: string; matches: Loaded<v1.Match[]>; none?: string }) {
  const { value, error } = props.matches;
  return (
    <Panel title={props.title}>
      <Problem error={error} />
      {value?.length === 0 && <p class="hint">{props.none}</p>}
      <ul class="rows">
        {value?.map((match) => (
          <Row key={match.matchId} match={match} />
        ))}
      </ul>
    </Panel>
  );
}

function Row({ match }: { match: v1.Match }) {
  const { matchId, gameId, seats, outcome, endTime, moveNumber = 0 } = match;
  const name = namesOf(seats);
  const players = seats.filter(({ taken }) => taken).map(({ seat }) => name(seat));
  const open = seats.length - players.length;
  const facts = outcome
    ? [verdictOf(outcome, name), endTime && WHEN.format(timestampDate(endTime))]
    : [open ? counted(open, "open seat") : counted(moveNumber, "move")];
  const verb = outcome ? "Replay" : passesFor(matchId).seat ? "Return" : open ? "Join" : "Watch";
  return (
    <li>
      <Fan drawing={DRAWINGS.get(gameId)} />
      <div>
        <b>{useTitle(gameId)}</b>
        <small>{[...facts, players.join(", ")].filter(Boolean).join(" · ")}</small>
      </div>
      <a class="button" href={outcome ? to.replay(matchId) : to.match(matchId)}>
        {verb}
      </a>
    </li>
  );
}
