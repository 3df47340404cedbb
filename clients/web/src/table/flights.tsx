import * as v1 from "cardhall-client/v1";
import { useLayoutEffect, useRef } from "preact/hooks";
import { Card, type Face } from "../cards/card";
import { range } from "../words";
import { placeName } from "./piles";
import { gameEventsOf, happeningsOf, type Moment, movementsOf } from "./story";

// More than this is a deal or a catching-up, where a swarm of cards would explain nothing.
const MOST_MOVEMENTS = 4;
const MOST_CARDS = 5;

/** Cards crossing the felt, as the latest move's events say that they did. */
export function Flights({ moment: { drawing, update } }: { moment: Moment }) {
  const movements = movementsOf(gameEventsOf(happeningsOf(update)));
  if (movements.length > MOST_MOVEMENTS) return null;
  const flights = movements.flatMap(({ source, target, count, cards }) =>
    range(Math.min(count, MOST_CARDS)).map((at) => {
      const card = cards[at];
      return { source, target, face: card && drawing.face(card, update.view?.game.value) };
    }),
  );
  return (
    <div class="flights" aria-hidden="true">
      {flights.map((flight, order) => (
        <Flight key={`${update.sequence} ${order}`} order={order} {...flight} />
      ))}
    </div>
  );
}

interface FlightProps {
  source?: v1.Place;
  target?: v1.Place;
  face?: Face;
  order: number;
}

function Flight({ source, target, face, order }: FlightProps) {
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
  const name = placeName(place?.zone ?? v1.Zone.UNSPECIFIED, place?.seat);
  const there = [...document.querySelectorAll(`[data-place="${name}"]`)].at(-1);
  if (!there) return;
  const [a, b] = [card.getBoundingClientRect(), there.getBoundingClientRect()];
  return `${(b.left + b.right - a.left - a.right) / 2}px ${(b.top + b.bottom - a.top - a.bottom) / 2}px`;
}
