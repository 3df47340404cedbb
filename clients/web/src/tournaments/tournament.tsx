import * as v1 from "cardhall-client/v1";
import { RENDERERS } from "../games";
import { GameBanner } from "../lobby/banner";
import { useQuery } from "../routes";
import { client, usePolled } from "../server";
import { useTitle } from "../shell/catalog";
import { Loading } from "../shell/errors";
import { CrossTable } from "./cross-table";
import { describeSettings, ladderOf, progressOf, statusOf } from "./describe";
import { Matches, pairOf } from "./matches";
import { RatingHistory } from "./rating-history";
import { scaleOf } from "./scale";
import { Standings } from "./standings";

export function TournamentScreen({ tournamentId }: { tournamentId: string }) {
  // It is asked for after its end too, since its owner can have matches played again.
  const { value: response, error } = usePolled(
    (signal) =>
      client.call(v1.TournamentService.method.getTournament, { tournamentId }, { signal }),
    [],
  );
  const value = response?.tournament;
  const query = useQuery();
  const { gameId = "", name } = value?.settings ?? {};
  const game = useTitle(gameId);
  if (!value || error) return <Loading error={error} />;
  const ladder = ladderOf(value);
  function showMatches(pair: number[]) {
    query.set({ pair: pair.join("-"), page: "" });
    document.getElementById("matches")?.scrollIntoView({ block: "nearest" });
  }
  return (
    <div class="page">
      <GameBanner
        renderer={RENDERERS.get(gameId)}
        title={name || `${game} tournament`}
        line={describeSettings(value, game)}
      />
      <p class="progress">
        <span class="tag">{statusOf(value)}</span>
        {!ladder && (
          <progress max={value.matchCount || 1} value={value.endedCount} aria-label="Progress" />
        )}
        {progressOf(value)}
        {ladder &&
          value.status === v1.TournamentStatus.RUNNING &&
          `, and up to ${ladder.matchesPerMinute} more a minute`}
      </p>
      {value.sprt && <Sprt sprt={value.sprt} />}
      {ladder && <RatingHistory tournament={value} query={query} />}
      <Standings
        standings={value.standings}
        over={Boolean(value.endTime)}
        anchor={ladder?.anchor}
        scale={scaleOf(value)}
      />
      <div class="columns">
        {value.settings?.seatCount !== 1 && (
          <CrossTable
            standings={value.standings}
            scale={scaleOf(value)}
            pair={pairOf(query)}
            onChoose={showMatches}
          />
        )}
        <Matches tournament={value} query={query} />
      </div>
    </div>
  );
}

const VERDICTS = {
  [v1.SprtProgress_Verdict.UNSPECIFIED]: "Undecided",
  [v1.SprtProgress_Verdict.H0]: "H0 accepted",
  [v1.SprtProgress_Verdict.H1]: "H1 accepted",
};

function Sprt({
  sprt: { verdict, llr, lowerBound = 0, upperBound = 0 },
}: {
  sprt: v1.SprtProgress;
}) {
  return (
    <p class="progress">
      <span class="tag">{VERDICTS[verdict]}</span>
      {llr !== undefined && (
        <>
          <progress max={upperBound - lowerBound} value={llr - lowerBound} aria-label="Evidence" />
          Log-likelihood ratio {llr.toFixed(2)}, bounds {lowerBound.toFixed(2)} and{" "}
          {upperBound.toFixed(2)}
        </>
      )}
    </p>
  );
}
