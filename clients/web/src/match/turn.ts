import type * as v1 from "cardhall-client/v1";
import { useEffect, useState } from "preact/hooks";
import { client } from "../server";
import { targetFor } from "../wallet";
import type { LiveMoment } from "./follow";
import { type Offer, Picking } from "./picking";

/** The player's part in a move: what is offered, what is picked, and what became of it. */
export function useTurn({ drawing, update, carryOn }: LiveMoment) {
  const { moveNumber } = update;
  const [pick, setPick] = useState({ moveNumber, places: [] as readonly number[] });
  const [answered, setAnswered] = useState<number>();
  const [refusal, setRefusal] = useState<unknown>();

  const view = update.view?.game.value;
  const open = answered !== moveNumber && !carryOn;
  const legal = (open ? update.legalMoves : []).flatMap((legal) => {
    const move = legal.move?.game.value;
    return move ? [{ legal, move }] : [];
  });
  const picking = new Picking(
    view?.hand.map((card) => drawing.face(card, view)) ?? [],
    legal.map(({ legal, move }) => ({ ...drawing.action(move), legal })),
    pick.moveNumber === moveNumber ? pick.places : [],
  );
  const moves = legal.map(({ move }) => move);
  const prompt = view && moves.length ? drawing.prompt(moves, view) : undefined;

  async function make(offer: Offer) {
    setAnswered(moveNumber);
    setRefusal(undefined);
    try {
      await client.submit(targetFor(update.matchId), update, offer.legal);
    } catch (error) {
      setAnswered(undefined);
      setRefusal(error);
    }
  }

  function pileMove(zone: v1.Zone, seat = update.seat) {
    const offer = picking.offers.find(({ pile }) => pile === zone && seat === update.seat);
    return offer && (() => make(offer));
  }

  useEffect(() => {
    if (!prompt) return;
    document.title = "Your turn · Cardhall";
    focusFirstChoice();
    bringHandIntoView();
    return () => {
      document.title = "Cardhall";
    };
  }, [moveNumber, prompt]);

  const onPick = (places: readonly number[]) => setPick({ moveNumber, places });
  return { picking, prompt, refusal, onPick, make, pileMove };
}

export type Turn = ReturnType<typeof useTurn>;

/** The button of the last move is gone, so a keyboard would have to start from the top. */
function focusFirstChoice() {
  const focused = document.activeElement;
  if (focused !== document.body && !focused?.closest(".play")) return;
  const first = document.querySelector<HTMLElement>(".hand .fits, .moves button:enabled");
  first?.focus({ preventScroll: true });
}

/** At a full table on a small screen, the hand starts out behind the bar of moves. */
function bringHandIntoView() {
  const [hand, bar] = [".hand", ".bar"].map((it) =>
    document.querySelector(it)?.getBoundingClientRect(),
  );
  if (hand && bar && hand.bottom > bar.top) scrollBy({ top: hand.bottom - bar.top + 12 });
}
