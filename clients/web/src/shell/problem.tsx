import type { ComponentChildren } from "preact";
import { to } from "../routes";
import { reasonOf } from "../server";
import { apiKey } from "../wallet";
import { sentence } from "../words";

// The server's own messages serve for the rest. These would speak of tokens and move numbers.
const PLAIN_WORDS: Record<string, string> = {
  STALE_MOVE: "the table had already moved on",
  TIMED_OUT: "your time ran out, so the server moved for you",
  OUT_OF_TURN: "it is not your turn",
  UNKNOWN_MATCH: "there is no such match here. If it is private, ask for an invitation link",
  NO_CREDENTIALS: "this server needs an API key for that. An invitation link works without one",
  BAD_CREDENTIALS: "the server does not accept that seat, invitation or key. It may be out of date",
};

export function Problem({ error, lead = "" }: { error: unknown; lead?: string }) {
  if (error === undefined) return null;
  const reason = reasonOf(error);
  const words = PLAIN_WORDS[reason] ?? (error instanceof Error ? error.message : String(error));
  const wantsKey = reason === "NO_CREDENTIALS" || (reason === "BAD_CREDENTIALS" && apiKey.get());
  return (
    <div class="problem" role="alert">
      <p>{sentence(lead + words)}</p>
      {wantsKey && <KeyField />}
    </div>
  );
}

/** Stands in for a screen that has not loaded. */
export function Pending({ error, children }: { error: unknown; children?: ComponentChildren }) {
  if (error === undefined) return <p class="loading">Shuffling…</p>;
  return (
    <div class="page narrow">
      <Problem error={error} />
      <p class="buttons">
        {children}
        <a class="button" href={to.lobby}>
          Back to the lobby
        </a>
      </p>
    </div>
  );
}

function KeyField() {
  function submit(event: SubmitEvent) {
    event.preventDefault();
    apiKey.set(String(new FormData(event.target as HTMLFormElement).get("key")));
    location.reload();
  }
  return (
    <form class="buttons" onSubmit={submit}>
      <input name="key" type="password" aria-label="API key" placeholder="API key" />
      <button type="submit">Use this key</button>
    </form>
  );
}
