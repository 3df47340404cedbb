import { CardhallError } from "cardhall-client";
import type * as v1 from "cardhall-client/v1";
import { useEffect, useState } from "preact/hooks";
import { payloadOf } from "../games/renderer";
import { client } from "../server";
import { useTurnTitle } from "../shell/turn-title";
import { targetFor } from "../storage";
import { displayOf } from "../table/table-state";
import { CardSelection, type MoveOption } from "./card-selection";
import type { LiveState } from "./follow";

/** A refusal stays for one turn: the one that it was made on, or if it came late, the next. */
interface Refusal {
  error: unknown;
  moveNumber?: number;
  late?: boolean;
}

/** The player's part in a move: what is offered, what is picked, and what became of it. */
export function useTurn(state: LiveState) {
  const { renderer, update, resume } = state;
  const { moveNumber } = update;
  const [pick, setPick] = useState({ moveNumber, places: [] as readonly number[] });
  const [answered, setAnswered] = useState<{ label: string; moveNumber?: number }>();
  const [asked, setAsked] = useState<MoveOption>();
  const [refused, setRefused] = useState<Refusal>();

  const view = payloadOf(update.view);
  const held = payloadOf(update.answer?.move);
  // Reactions are secret until the chance closes, so no update follows this player's.
  const sent = answered?.moveNumber === moveNumber ? answered?.label : undefined;
  const chosen = held ? displayOf(held, state).label : sent;
  const open = !chosen && !resume;
  const legal = (open ? update.legalMoves : []).flatMap((legal) => {
    const move = payloadOf(legal.move);
    return move ? [{ legal, move }] : [];
  });
  const moves = legal.map(({ move }) => move);
  const selection = new CardSelection(
    view?.hand.map((card) => renderer.face(card, view)) ?? [],
    legal.map(({ legal, move }) => ({
      ...displayOf(move, state),
      legal,
      warning: view && renderer.warnBefore?.(move, moves, view),
    })),
    pick.moveNumber === moveNumber ? pick.places : [],
  );
  const prompt = view && moves.length ? renderer.prompt(moves, view) : undefined;

  async function make(option: MoveOption) {
    setAnswered({ label: option.label, moveNumber });
    setRefused(undefined);
    try {
      await client.submit(targetFor(update.matchId), update, option.legal);
    } catch (error) {
      const late = error instanceof CardhallError && error.reason === "STALE_MOVE";
      // A reaction that came too late is no fault, and the table shows what happened instead.
      if (update.reaction && late) return;
      setAnswered(undefined);
      setRefused({ error, moveNumber, late });
    }
  }

  const choose = (option: MoveOption) => (option.warning ? setAsked(option) : make(option));
  const unconfirmed = selection.options.find(({ legal }) => legal === asked?.legal);
  const cancel = () => setAsked(undefined);

  function pileMove(zone: v1.Zone, seat = update.seat) {
    const option = selection.options.find(({ pile }) => pile === zone && seat === update.seat);
    return option && (() => choose(option));
  }

  useTurnTitle(Boolean(prompt));
  useEffect(() => {
    if (!prompt) return;
    setRefused((it) => {
      if (!it || it.moveNumber === moveNumber) return it;
      return it.late ? { error: it.error, moveNumber } : undefined;
    });
    if (!unconfirmed) focusFirstChoice();
    bringHandIntoView();
  }, [moveNumber, prompt, asked]);

  function onPick(places: readonly number[]) {
    setPick({ moveNumber, places });
    cancel();
  }
  const refusal = refused?.error;
  return {
    selection,
    prompt,
    chosen,
    refusal,
    unconfirmed,
    onPick,
    choose,
    make,
    cancel,
    pileMove,
  };
}

export type Turn = ReturnType<typeof useTurn>;

/** The button of the last move is gone, so a keyboard would have to start from the top. */
function focusFirstChoice() {
  const focused = document.activeElement;
  if (focused !== document.body && !focused?.closest(".play")) return;
  const first = document.querySelector<HTMLElement>(".hand .fits, .moves button:enabled");
  first?.focus({ preventScroll: true });
}

/** At a full table on a small screen, the player's seat starts out behind the bar of moves. */
function bringHandIntoView() {
  const [seat, bar] = [".near", ".bar"].map((it) =>
    document.querySelector(it)?.getBoundingClientRect(),
  );
  if (seat && bar && seat.bottom > bar.top) scrollBy({ top: seat.bottom - bar.top + 4 });
}
