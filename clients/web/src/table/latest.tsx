import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { Panel } from "../shell/controls";
import { Feed, latestLine } from "./feed";
import { RuleList } from "./panels";
import type { TableState } from "./table-state";

/** On a narrow screen the side is far below the table, so this opens its panels over it. */
export function Latest({ state, last }: { state: TableState; last?: number }) {
  const [open, setOpen] = useState<"feed" | "rules">();
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), [open]);
  return (
    <div class="latest">
      <button type="button" onClick={() => setOpen("feed")}>
        <small>Latest</small> <span>{latestLine(state, last)}</span>
      </button>
      <button type="button" onClick={() => setOpen("rules")}>
        How to play
      </button>
      {open && (
        <dialog ref={dialog} onClose={() => setOpen(undefined)}>
          {open === "feed" ? (
            <Feed state={state} last={last} />
          ) : (
            <Panel title="How to play">
              <RuleList state={state} />
            </Panel>
          )}
          <button type="button" onClick={() => dialog.current?.close()}>
            Close
          </button>
        </dialog>
      )}
    </div>
  );
}
