/** The ends of rounds and of matches. */

import type * as v1 from "cardhall-client/v1";
import type { ComponentChildren } from "preact";
import { Spread } from "../cards/card";
import { Icon } from "../cards/shapes";
import type { RoundEnd } from "../games/renderer";
import { Name } from "../names";
import { formatNumber, range } from "../text";
import { describeOutcome, explainOutcome } from "./outcome";
import { lastCardsBefore, sceneOf, type TableState } from "./table-state";

interface SummaryProps {
  state: TableState;
  /** Its buttons. */
  children: ComponentChildren;
}

export function RoundSummary(props: SummaryProps & { end: RoundEnd & { index: number } }) {
  const { state, end, children } = props;
  const { name } = state;
  return (
    <section class="summary" role="dialog" aria-label="End of the round">
      <h2>Round {end.round} is over</h2>
      {lastCardsBefore(end.index, state)}
      {end.reason && <p>{end.reason}</p>}
      <ul>
        {end.seats.map(({ detail, cards = [], gain }, seat) => (
          <li key={name(seat)}>
            <div>
              <h3>
                <Name>{name(seat)}</Name>
              </h3>
              <small>{detail}</small>
            </div>
            <div class="card-groups">
              {cards
                .filter(({ faces }) => faces.length)
                .map(({ faces, caption }) => (
                  <figure key={faces} aria-label={caption}>
                    <Spread faces={faces} />
                    <figcaption>{caption}</figcaption>
                  </figure>
                ))}
            </div>
            <b>{gain}</b>
          </li>
        ))}
      </ul>
      <div class="buttons">{children}</div>
    </section>
  );
}

export function MatchSummary({ state, outcome, children }: SummaryProps & { outcome: v1.Outcome }) {
  const { match, renderer, name } = state;
  const { result, ranks } = outcome;
  const seats = sceneOf(state)?.seats;
  const order = range(ranks.length).sort((a, b) => (ranks[a] ?? 0) - (ranks[b] ?? 0));
  const noteOn = (seat: number) =>
    match.seats[seat]?.forfeited
      ? "Forfeited"
      : renderer.tiebreakUnit && `${renderer.tiebreakUnit}: ${seats?.[seat]?.tiebreak}`;
  return (
    <section class="summary result" role="dialog" aria-label="Result">
      {(outcome.teamWon ?? ranks.length > 0) && <Icon name="crown" fill="#d9a437" />}
      <h2>{describeOutcome(outcome, match.seats, name, renderer.hasTeams)}</h2>
      <p>{explainOutcome(outcome, state)}</p>
      {result && !seats?.[0]?.roundScores.length && lastCardsBefore(state.history.length, state)}
      <ul>
        {order.map((seat) => (
          <li key={seat}>
            {outcome.teamWon === undefined ? (
              <span class={ranks[seat] === 1 ? "rank first" : "rank"}>{ranks[seat]}</span>
            ) : (
              <span />
            )}
            <div>
              <h3>
                <Name>{name(seat)}</Name>
              </h3>
              <small>{noteOn(seat)}</small>
            </div>
            <small>{renderer.unit}</small>
            <b>{formatNumber(result?.scores[seat] ?? seats?.[seat]?.score ?? 0)}</b>
          </li>
        ))}
      </ul>
      <div class="buttons">{children}</div>
    </section>
  );
}
