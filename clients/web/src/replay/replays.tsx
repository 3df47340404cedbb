import { useEffect, useState } from "preact/hooks";
import { to } from "../routes";
import { reasonOf, useCommand, useLoaded } from "../server";
import { Select } from "../shell/controls";
import { Pending, Problem } from "../shell/problem";
import { FinishedMatches } from "./finished";
import { type LogFile, readLogs } from "./log-file";
import { fileRecording, storedRecording } from "./recording";
import { Replay } from "./replay";

export function Replays() {
  const [logs, setLogs] = useState<LogFile[]>();
  const { run, error } = useCommand();
  const open = (file?: File) => file && run(async () => setLogs(await readLogs(file)));

  useEffect(() => {
    const accept = (event: DragEvent) => {
      event.preventDefault();
      if (event.type === "drop") open(event.dataTransfer?.files[0]);
    };
    const leaving = new AbortController();
    addEventListener("dragover", accept, { signal: leaving.signal });
    addEventListener("drop", accept, { signal: leaving.signal });
    // The link to this screen leads nowhere new, yet should close the file.
    const close = ({ target }: Event) =>
      (target as Element).closest(`a[href="${to.replays}"]`) && setLogs(undefined);
    addEventListener("click", close, { signal: leaving.signal });
    return () => leaving.abort();
  }, []);

  if (logs && !error) return <FileReplay key={logs} logs={logs} />;
  return (
    <div class="page medium">
      <header class="hero">
        <h1>Replays</h1>
        <p>Step through any finished match, see every card, and play on from any move.</p>
      </header>
      <label class="drop">
        <b>Drop a log file here, or choose one</b>
        <small>
          As written by <code>cardhall export</code>, gzipped or not
        </small>
        <input
          class="unseen"
          type="file"
          onChange={({ currentTarget }) => open(currentTarget.files?.[0])}
        />
      </label>
      <Problem error={error} />
      <FinishedMatches />
    </div>
  );
}

export function StoredReplay({ matchId, query }: { matchId: string; query: URLSearchParams }) {
  const { value, error } = useLoaded((signal) => storedRecording(matchId, signal), []);
  if (value) return <Replay recording={value} query={query} />;
  return (
    <Pending error={error}>
      {reasonOf(error) === "MATCH_NOT_OVER" && (
        <a class="button primary" href={to.match(matchId)}>
          Watch it live
        </a>
      )}
    </Pending>
  );
}

function FileReplay({ logs }: { logs: LogFile[] }) {
  const [log, setLog] = useState(logs[0]);
  const { value, error } = useLoaded(async (signal) => log && fileRecording(log, signal), [log]);
  const choices = logs.map((it) => [it, `${it.header.gameId} ${it.header.matchId}`] as const);
  const chooser = logs.length > 1 && (
    <Select label="Match" value={log} choices={choices} onChange={setLog} />
  );
  if (!value || error) return <Pending error={error}>{chooser}</Pending>;
  return (
    <Replay key={value} recording={value} query={new URLSearchParams()}>
      {chooser}
    </Replay>
  );
}
