import { useContext, useMemo } from "preact/hooks";
import { Countdown } from "../match/clock";
import { clockSkewOf } from "../match/follow";
import { namesOf } from "../names";
import { Panel } from "../shell/controls";
import { MatchRow } from "./match-list";
import { isOwnTurn, type OwnTable, OwnTables } from "./own-matches";

export function YourTables() {
  const tables = useContext(OwnTables);
  if (!tables.length) return null;
  return (
    <Panel title="Your tables">
      <ul class="rows">
        {tables.map((table) => (
          <MatchRow key={table.match.matchId} match={table.match}>
            <Status table={table} />
          </MatchRow>
        ))}
      </ul>
    </Panel>
  );
}

function Status({ table }: { table: OwnTable }) {
  const { match, update } = table;
  const skewMs = useMemo(() => clockSkewOf(update), [update]);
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
