/** Opening a log file that is chosen, or dropped anywhere on the screen. */

import { useLayoutEffect } from "preact/hooks";
import { go, to } from "../routes";
import { useCommand } from "../server";
import { ErrorMessage } from "../shell/errors";
import { LogFile } from "./log-file";

export function useFileDrop() {
  const { run, busy, error } = useCommand();
  const open = (files?: FileList | null) => files?.length && run(() => show([...files]));

  useLayoutEffect(() => {
    const accept = (event: DragEvent) => {
      event.preventDefault();
      if (event.type === "drop") open(event.dataTransfer?.files);
    };
    const controller = new AbortController();
    addEventListener("dragover", accept, { signal: controller.signal });
    addEventListener("drop", accept, { signal: controller.signal });
    return () => controller.abort();
  });
  return { open, busy, error };
}

/** For a screen that has no place of its own to drop a file. */
export function FileDrop() {
  const { busy, error } = useFileDrop();
  return busy ? <p role="status">Reading the file…</p> : <ErrorMessage error={error} />;
}

async function show([chosen, ...more]: File[]): Promise<void> {
  if (!chosen || more.length) throw new Error("drop one file at a time");
  const file = await LogFile.open(chosen);
  const [first, ...others] = file.contents.matches;
  if (first?.error && !others.length) throw new Error(first.error);
  LogFile.current = file;
  const address = first && !others.length ? to.fileReplay(first.logId) : to.file;
  // The list of the file before has the same address.
  if (location.hash === address) dispatchEvent(new Event("hashchange"));
  else go(address);
}
