import { useRef } from "preact/hooks";
import type { Query } from "../routes";

/** The token of the page that a list is on. The query keeps those of the pages before it too. */
export function pageTokenOf(query: Query, name = "page"): string {
  return query.get(name).split(" ").at(-1) ?? "";
}

interface PagerProps {
  query: Query;
  /** Its name in the query. */
  name?: string;
  /** The next page's token, if there is one. */
  next?: string;
  labels?: [string, string];
}

export function Pager({ query, name = "page", next, labels = ["Newer", "Older"] }: PagerProps) {
  const box = useRef<HTMLDivElement>(null);
  const tokens = query.get(name).split(" ").filter(Boolean);
  if (!next && !tokens.length) return null;
  function turnTo(tokens: string[]) {
    query.set({ [name]: [...new Set(tokens)].join(" ") });
    box.current?.closest(".panel")?.querySelector("h2")?.scrollIntoView({ block: "nearest" });
  }
  return (
    <div ref={box} class="buttons pager">
      <button type="button" disabled={!tokens.length} onClick={() => turnTo(tokens.slice(0, -1))}>
        {labels[0]}
      </button>
      <small>Page {tokens.length + 1}</small>
      <button type="button" disabled={!next} onClick={() => next && turnTo([...tokens, next])}>
        {labels[1]}
      </button>
    </div>
  );
}
