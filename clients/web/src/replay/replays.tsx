import { useLayoutEffect } from "preact/hooks";
import { go, to } from "../routes";
import { reasonOf, useCommand, useLoaded } from "../server";
import { ErrorMessage, Loading } from "../shell/errors";
import { FinishedMatches } from "./finished";
import { LogFile } from "./log-file";
import { storedRecording } from "./recording";
import { Replay } from "./replay";

export function Replays() {
  const { run, busy, error } = useCommand();
  const open = (file?: File) => file && run(() => showFile(file));

  useLayoutEffect(() => {
    const accept = (event: DragEvent) => {
      event.preventDefault();
      if (event.type === "drop") open(event.dataTransfer?.files[0]);
    };
    const controller = new AbortController();
    addEventListener("dragover", accept, { signal: controller.signal });
    addEventListener("drop", accept, { signal: controller.signal });
    return () => controller.abort();
  });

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
            open(currentTarget.files?.[0]);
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

async function showFile(chosen: File): Promise<void> {
  const file = await LogFile.open(chosen);
  const [first, ...others] = file.contents.matches;
  if (first?.error && !others.length) throw new Error(first.error);
  LogFile.current = file;
  go(first && !others.length ? to.fileReplay(first.logId) : to.file);
}
