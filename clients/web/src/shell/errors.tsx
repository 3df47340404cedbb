import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { to } from "../routes";
import { reasonOf, setApiKey } from "../server";
import { apiKey, useStored } from "../storage";
import { asSentence } from "../text";

// The server's own messages serve for the rest. These would speak of tokens and move numbers.
const MESSAGES: Record<string, string> = {
  STALE_MOVE: "the table had already moved on",
  TIMED_OUT: "your time ran out, so the server moved for you",
  OUT_OF_TURN: "it is not your turn",
  UNKNOWN_MATCH: "there is no such match here. If it is private, ask for an invitation link",
  NO_CREDENTIALS: "this server needs an API key for that. An invitation link works without one",
  BAD_CREDENTIALS: "the server does not accept that seat, invitation or key. It may be out of date",
};

/** Scrolls itself into view, since the button that caused it may be far away. */
export function ErrorMessage({ error, lead = "" }: { error: unknown; lead?: string }) {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => box.current?.scrollIntoView({ block: "nearest" }), [error]);
  if (error === undefined) return null;
  const reason = reasonOf(error);
  const words = MESSAGES[reason] ?? wordsOf(error);
  const keyRefused = apiKey.get() && (reason === "BAD_CREDENTIALS" || reason === "NOT_ALLOWED");
  return (
    <div ref={box} class="error" role="alert">
      <p>{asSentence(lead + words)}</p>
      {(keyRefused || reason === "NO_CREDENTIALS") && <ApiKeyForm />}
    </div>
  );
}

/** The server counts seats from 0, and the page from 1. */
function wordsOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (!reasonOf(error)) return error.message;
  return error.message.replace(
    /\b([Ss]eat) (\d+)\b/g,
    (_, seat, at) => `${seat} ${Number(at) + 1}`,
  );
}

/** Stands in for a screen that has not loaded. */
export function Loading({ error, children }: { error: unknown; children?: ComponentChildren }) {
  if (error === undefined) return <p class="loading">Shuffling…</p>;
  return (
    <div class="page narrow">
      <ErrorMessage error={error} />
      <p class="buttons">
        {children}
        <a class="button" href={to.lobby}>
          Back to the lobby
        </a>
      </p>
    </div>
  );
}

export function ApiKeyForm() {
  const current = useStored(apiKey.get);
  function submit(event: SubmitEvent) {
    event.preventDefault();
    const form = event.target as HTMLFormElement;
    setApiKey(String(new FormData(form).get("key")).trim());
    form.reset();
  }
  return (
    <form class="buttons" onSubmit={submit}>
      <input name="key" type="password" required aria-label="API key" placeholder="API key" />
      <button type="submit">Use this key</button>
      {current && (
        <button type="button" onClick={() => setApiKey("")}>
          Forget the key
        </button>
      )}
    </form>
  );
}
