/** Browsers restore the scroll position before a screen has loaded, when it is still too short. */

const USER_INPUT = ["wheel", "touchstart", "pointerdown", "keydown"];

/** Opens a new screen at its top, and returns Back and Forward to where they were left. */
export function restoreScrollPositions(): void {
  const positions = new Map<number, number>();
  let entry = 0;
  let wanted: number | undefined;

  function scrollToWanted() {
    if (wanted !== undefined) scrollTo(0, wanted);
  }
  function arrive() {
    if (!history.state) history.replaceState(Math.random(), "");
    entry = history.state;
    wanted = positions.get(entry) || undefined;
    scrollTo(0, wanted ?? 0);
  }

  history.scrollRestoration = "manual";
  arrive();
  addEventListener("hashchange", () => {
    positions.set(entry, wanted ?? scrollY);
    arrive();
  });
  new ResizeObserver(scrollToWanted).observe(document.body);
  const giveUp = () => {
    wanted = undefined;
  };
  for (const type of USER_INPUT) addEventListener(type, giveUp, { passive: true });
}
