/** The ends of rounds and of matches. */

import * as v1 from "cardhall-client/v1";
import type { ComponentChildren } from "preact";
import { Spread } from "../cards/card";
import { Glyph } from "../cards/shapes";
import type { RoundEnd } from "../games/drawing";
import { figure, range } from "../words";
import { lastRoundOf, type Moment, movementsOf, sceneOf, verdictOf } from "./story";

interface NoticeProps {
  moment: Moment;
  /** Its buttons. */
  children: ComponentChildren;
}

export function RoundNotice({ moment, end, children }: NoticeProps & { end: RoundEnd }) {
  const { drawing, name } = moment;
  const movements = movementsOf(lastRoundOf(moment));
  const shownBy = (seat: number) =>
    movements
      .filter(({ source }) => source?.seat === seat)
      .filter(({ target }) => target?.zone === (end.laidIn ?? v1.Zone.SHOWN))
      .flatMap(({ cards }) => cards.map((card) => drawing.face(card)));
  return (
    <section class="notice" role="dialog" aria-label="End of the round">
      <h2>Round {end.round} is over</h2>
      <p>{end.reason}</p>
      <ul>
        {end.seats.map(({ working, gain }, seat) => (
          <li key={name(seat)}>
            <div>
              <h3>{name(seat)}</h3>
              <small>{working}</small>
            </div>
            <Spread faces={shownBy(seat)} />
            <b>{gain}</b>
          </li>
        ))}
      </ul>
      <div class="buttons">{children}</div>
    </section>
  );
}

export function ResultNotice({ moment, outcome, children }: NoticeProps & { outcome: v1.Outcome }) {
  const { match, drawing, name } = moment;
  const { result, ranks } = outcome;
  const seats = sceneOf(moment)?.seats;
  const order = range(ranks.length).sort((a, b) => (ranks[a] ?? 0) - (ranks[b] ?? 0));
  return (
    <section class="notice result" role="dialog" aria-label="Result">
      {result && <Glyph name="crown" fill="#d9a437" />}
      <h2>{verdictOf(outcome, name)}</h2>
      {result?.game.value && <p>{drawing.ending(result.game.value, name)}</p>}
      <ul>
        {order.map((seat) => (
          <li key={seat}>
            <span class={ranks[seat] === 1 ? "rank first" : "rank"}>{ranks[seat]}</span>
            <div>
              <h3>{name(seat)}</h3>
              <small>{match.seats[seat]?.forfeited ? "Forfeited" : seats?.[seat]?.tiebreak}</small>
            </div>
            <small>{drawing.unit}</small>
            <b>{figure(result?.scores[seat] ?? 0)}</b>
          </li>
        ))}
      </ul>
      <div class="buttons">{children}</div>
    </section>
  );
}
