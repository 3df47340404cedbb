/** A press often puts a new button where the old one was, and a double press would hit both. */

const DOUBLE_PRESS_MS = 500;
const SAME_PLACE_PX = 30;

/** Ignores the second half of every double click, tap or key press, outside `data-repeatable`. */
export function ignoreDoublePresses(): void {
  let last: MouseEvent | undefined;

  function onClick(click: MouseEvent) {
    if (last && repeats(last, click)) {
      click.preventDefault();
      click.stopPropagation();
    } else {
      last = actsOnce(click.target) ? click : undefined;
    }
  }
  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Enter" && event.key !== " ") last = undefined;
    else if (event.repeat && actsOnce(event.target)) event.preventDefault();
  }

  addEventListener("click", onClick, { capture: true });
  addEventListener("keydown", onKeyDown, { capture: true });
}

function actsOnce(target: EventTarget | null): boolean {
  const control = target instanceof Element && target.closest("button, a");
  return Boolean(control && !control.closest("[data-repeatable]"));
}

function repeats(first: MouseEvent, second: MouseEvent): boolean {
  if (second.timeStamp - first.timeStamp >= DOUBLE_PRESS_MS) return false;
  const byKeyboard = first.detail === 0 && second.detail === 0;
  const distance = Math.hypot(second.clientX - first.clientX, second.clientY - first.clientY);
  return byKeyboard || distance < SAME_PLACE_PX;
}
