import * as v1 from "cardhall-client/v1";
import { useState } from "preact/hooks";
import { DRAWINGS } from "../games";
import { Cover } from "../lobby/cover";
import { client, useStream } from "../server";
import { useTitle } from "../shell/catalog";
import { Pending } from "../shell/problem";
import { CrossTable } from "./cross-table";
import { factsOf, progressOf, statusOf } from "./facts";
import { Matches } from "./matches";
import { Standings } from "./standings";

export function TournamentScreen({ tournamentId }: { tournamentId: string }) {
  const { value, error } = useStream(
    (signal) => client.watchTournament(tournamentId, { signal }),
    [],
  );
  const [pair, setPair] = useState<number[]>([]);
  const { gameId = "", name } = value?.settings ?? {};
  const game = useTitle(gameId);
  if (!value || error) return <Pending error={error} />;
  return (
    <div class="page">
      <Cover
        drawing={DRAWINGS.get(gameId)}
        title={name || `${game} tournament`}
        line={factsOf(value, game)}
      />
      <p class="progress">
        <span class="tag">{statusOf(value)}</span>
        <progress max={value.matchCount || 1} value={value.endedCount} aria-label="Progress" />
        {progressOf(value)}
      </p>
      {value.sprt && <Sprt sprt={value.sprt} />}
      <Standings standings={value.standings} over={Boolean(value.endTime)} />
      <div class="columns">
        <CrossTable standings={value.standings} pair={pair} onChoose={setPair} />
        <Matches key={pair} tournament={value} pair={pair} onShowAll={() => setPair([])} />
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
  sprt: { verdict, llr = 0, lowerBound = 0, upperBound = 0 },
}: {
  sprt: v1.SprtProgress;
}) {
  return (
    <p class="progress">
      <span class="tag">{VERDICTS[verdict]}</span>
      <progress max={upperBound - lowerBound} value={llr - lowerBound} aria-label="Evidence" />
      Log-likelihood ratio {llr.toFixed(2)}, bounds {lowerBound.toFixed(2)} and{" "}
      {upperBound.toFixed(2)}
    </p>
  );
}
