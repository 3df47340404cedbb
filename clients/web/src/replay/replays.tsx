import { to } from "../routes";
import { reasonOf, useLoaded } from "../server";
import { ErrorMessage, Loading } from "../shell/errors";
import { useFileDrop } from "./file-drop";
import { FinishedMatches } from "./finished";
import { storedRecording } from "./recording";
import { Replay } from "./replay";

export function Replays() {
  const { open, busy, error } = useFileDrop();
  return (
    <div class="page medium">
      <header class="hero">
        <h1>Replays</h1>
        <p>Step through any finished match, see every card, and play on from any move.</p>
      </header>
      <label class="drop">
        <b>{busy ? "Reading the file…" : "Drop a log file here, or choose one"}</b>
        <small>
          As written by <code>cardhall export</code>, gzipped or not
        </small>
        <input
          class="visually-hidden"
          type="file"
          onChange={({ currentTarget }) => {
            open(currentTarget.files);
            currentTarget.value = ""; // So that the same file can be chosen again, once it is mended.
          }}
        />
      </label>
      <ErrorMessage error={error} />
      <FinishedMatches />
    </div>
  );
}

export function StoredReplay({ matchId }: { matchId: string }) {
  const { value, error } = useLoaded((signal) => storedRecording(matchId, signal), []);
  if (value) return <Replay recording={value} />;
  return (
    <Loading error={error}>
      {reasonOf(error) === "MATCH_NOT_OVER" && (
        <a class="button primary" href={to.match(matchId)}>
          Watch it live
        </a>
      )}
    </Loading>
  );
}
