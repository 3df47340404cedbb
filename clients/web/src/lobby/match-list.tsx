import { timestampDate } from "@bufbuild/protobuf/wkt";
import type * as v1 from "cardhall-client/v1";
import type { ComponentChildren } from "preact";
import { DRAWINGS } from "../games";
import { to } from "../routes";
import type { Loaded } from "../server";
import { useTitle } from "../shell/catalog";
import { Panel } from "../shell/controls";
import { Problem } from "../shell/problem";
import { verdictOf } from "../table/story";
import { passesFor } from "../wallet";
import { counted, namesOf } from "../words";
import { Fan } from "./cover";

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

interface MatchListProps {
  title: string;
  matches: Loaded<v1.Match[]>;
  /** Said when there are none. */
  none?: string;
  children?: ComponentChildren;
}

export function MatchList(props: MatchListProps) {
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
      {props.children}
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
