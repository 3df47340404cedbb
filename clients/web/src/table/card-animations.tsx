import type * as v1 from "cardhall-client/v1";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Card, type Face } from "../cards/card";
import { movementsOf, payloadOf } from "../games/renderer";
import { range } from "../text";
import { placeName } from "./piles";
import { eventsOf, gameEventsOf, type TableState } from "./table-state";

// More than this is a deal or a catching-up, where a swarm of cards would explain nothing.
const MAX_MOVEMENTS = 4;
const MAX_CARDS = 5;

/** Cards crossing the felt, as the latest move's events say that they did. */
export function CardAnimations({ state: { renderer, update } }: { state: TableState }) {
  const movements = movementsOf(gameEventsOf(eventsOf(update)));
  if (movements.length > MAX_MOVEMENTS) return null;
  const movingCards = movements.flatMap(({ source, target, count, cards }) =>
    range(Math.min(count, MAX_CARDS)).map((at) => {
      const card = cards[at];
      return { source, target, face: card && renderer.face(card, payloadOf(update.view)) };
    }),
  );
  return (
    <div class="card-animations" aria-hidden="true">
      {movingCards.map((movingCard, order) => (
        <MovingCard key={`${update.sequence} ${order}`} order={order} {...movingCard} />
      ))}
    </div>
  );
}

interface MovingCardProps {
  source?: v1.Place;
  target?: v1.Place;
  face?: Face;
  order: number;
}

function MovingCard({ source, target, face, order }: MovingCardProps) {
  const ref = useRef<HTMLSpanElement>(null);
  useLayoutEffect(() => {
    const card = ref.current;
    const [from, to] = [source, target].map((place) => card && offsetTo(place, card));
    if (!from || !to) return;
    card?.animate(
      [
        { translate: from, opacity: 1, scale: 0.8 },
        { translate: to, opacity: 1, offset: 0.8 },
        { translate: to, opacity: 0, scale: 0.9 },
      ],
      { duration: 520, delay: 90 * order, easing: "ease-in-out" },
    );
  }, []);
  return (
    <span ref={ref}>
      <Card face={face} />
    </span>
  );
}

function offsetTo(place: v1.Place | undefined, card: Element): string | undefined {
  const name = placeName(place);
  const there = [...document.querySelectorAll(`[data-place="${name}"]`)].at(-1);
  if (!there) return;
  const [a, b] = [card.getBoundingClientRect(), there.getBoundingClientRect()];
  return `${(b.left + b.right - a.left - a.right) / 2}px ${(b.top + b.bottom - a.top - a.bottom) / 2}px`;
}
