import { useLayoutEffect } from "preact/hooks";

/** Says in the tab's title that a table is waiting for this player. */
export function useTurnTitle(yourTurn: boolean): void {
  useLayoutEffect(() => {
    if (!yourTurn) return;
    document.title = "Your turn · Cardhall";
    return () => {
      document.title = "Cardhall";
    };
  }, [yourTurn]);
}
