import type * as v1 from "cardhall-client/v1";
import type { ComponentChildren } from "preact";
import { RENDERERS } from "../games";
import { NameList, namesOf } from "../names";
import { to } from "../routes";
import type { Loaded } from "../server";
import { useTitle } from "../shell/catalog";
import { Panel } from "../shell/controls";
import { ErrorMessage } from "../shell/errors";
import { tokensFor } from "../storage";
import { describeOutcome } from "../table/outcome";
import { describeClock } from "../table-settings";
import { formatDate, pluralize } from "../text";
import { CardFan } from "./banner";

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
      <ErrorMessage error={error} />
      {value?.length === 0 && <p class="hint">{props.none}</p>}
      <ul class="rows">
        {value?.map((match) => (
          <MatchRow key={match.matchId} match={match} />
        ))}
      </ul>
      {props.children}
    </Panel>
  );
}

interface MatchRowProps {
  match: v1.Match;
  /** Where its button leads, if not to the match on this server. */
  href?: string;
  /** It leads back to the table even once the match is over. */
  isOwn?: boolean;
  /** Goes beside the game's title. */
  children?: ComponentChildren;
}

export function MatchRow({ match, href, isOwn, children }: MatchRowProps) {
  const { matchId, gameId, seats, outcome, sealed } = match;
  const name = namesOf(seats);
  const players = seats.filter(({ taken }) => taken).map(({ seat }) => name(seat));
  const { seat, owner } = tokensFor(matchId);
  const verb = seat || owner ? "Return" : players.length < seats.length ? "Join" : "Watch";
  const replays = outcome && !isOwn;
  return (
    <li>
      <CardFan renderer={RENDERERS.get(gameId)} />
      <div>
        <p>
          <b>{useTitle(gameId)}</b> {children}
        </p>
        <NameList names={players} separator="," />
        <small>{factsOf(match).filter(Boolean).join(" · ")}</small>
      </div>
      {!(sealed && (outcome || !seat)) && (
        <a class="button" href={href ?? (replays ? to.replay(matchId) : to.match(matchId))}>
          {replays ? "Replay" : verb}
        </a>
      )}
    </li>
  );
}

function factsOf(match: v1.Match) {
  const { matchId, seats, outcome, createTime, origin, moveNumber = 0 } = match;
  if (match.sealed) return ["Sealed until every match of its deal has ended"];
  const moves = pluralize(moveNumber, "move");
  if (outcome) {
    return [
      describeOutcome(outcome, seats, namesOf(seats), RENDERERS.get(match.gameId)?.hasTeams),
      moves,
      formatDate(createTime),
      matchId,
    ];
  }
  const open = seats.filter(({ taken }) => !taken).length;
  return [
    open ? pluralize(open, "open seat") : moves,
    describeClock(match.timing),
    origin?.chosenSeed && "chosen seed",
    match.tableRules?.openCards && "open cards",
    match.private && "private",
  ];
}
