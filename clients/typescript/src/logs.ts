import type { Log } from "./v1/index.js";

/** A stretch with a header begins a log: the next one, or the same again after a break. */
export function joined(log: Log | undefined, stretch: Log | undefined): Log | undefined {
  if (!log || stretch?.header) return stretch;
  return { ...log, entries: log.entries.concat(stretch?.entries ?? []) };
}

export function isWhole(log: Log | undefined): log is Log {
  return log?.entries.at(-1)?.kind.case === "end";
}
