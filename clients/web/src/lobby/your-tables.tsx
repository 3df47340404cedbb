import type * as v1 from "cardhall-client/v1";
import { useContext, useMemo } from "preact/hooks";
import { Countdown } from "../match/clock";
import { clockSkewOf } from "../match/follow";
import { describeOffer, type OfferWords } from "../match/offer";
import { namesOf } from "../names";
import { Panel } from "../shell/controls";
import { seenEnding, tokensFor } from "../storage";
import { formatList } from "../text";
import { MatchRow } from "./match-list";
import { isOwnTurn, type OwnTable, OwnTables } from "./own-matches";

export function YourTables() {
  const tables = useContext(OwnTables).filter(hasNews);
  if (!tables.length) return null;
  return (
    <Panel title="Your tables">
      <ul class="rows">
        {tables.map((table) => (
          <MatchRow key={table.match.matchId} match={table.match} isOwn>
            <Status table={table} />
            <Forfeits match={table.match} seat={table.update.seat} />
          </MatchRow>
        ))}
      </ul>
    </Panel>
  );
}

function hasNews(table: OwnTable): boolean {
  const { outcome, matchId } = table.match;
  return !outcome || !seenEnding(matchId).get() || Boolean(offerOf(table).waits);
}

function offerOf({ match, update: { seat } }: OwnTable): OfferWords {
  const isHost = Boolean(tokensFor(match.matchId).owner);
  return describeOffer(match.rematch, namesOf(match.seats, seat), seat, isHost);
}

function Status({ table }: { table: OwnTable }) {
  const { match, update } = table;
  const skewMs = useMemo(() => clockSkewOf(update), [update]);
  if (match.outcome) {
    const { waits, notice } = offerOf(table);
    return <span class={waits ? "tag urgent" : "tag"}>{waits ? notice : "Over"}</span>;
  }
  if (isOwnTurn(table)) {
    const deadline = update.clock?.deadline;
    return (
      <>
        <span class="tag urgent">Your turn</span>{" "}
        {deadline && <Countdown deadline={deadline} skewMs={skewMs} />}
      </>
    );
  }
  const { seat, seatToAct } = update;
  if (seat === undefined) return <small>You are the host</small>;
  if (match.seats[seat]?.forfeited) return <small>You forfeited</small>;
  if (seatToAct === undefined) return <small>Waiting for players</small>;
  return <small>{namesOf(match.seats, seat)(seatToAct)} to play</small>;
}

function Forfeits({ match: { seats, outcome }, seat }: { match: v1.Match; seat?: number }) {
  const others = seats.filter((it) => it.forfeited && it.seat !== seat);
  if (outcome || !others.length) return null;
  return <small> · {formatList(others.map((it) => namesOf(seats)(it.seat)))} forfeited</small>;
}
