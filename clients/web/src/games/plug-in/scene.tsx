/** A described view, laid out on the felt. */

import type * as v1 from "cardhall-client/v1";
import type { Names } from "../../names";
import { placeName } from "../../table/piles";
import { capitalize, formatList } from "../../text";
import { movementsOf, type Scene } from "../renderer";
import { isFaceUp, type Moment, passingMoment } from "./moments";
import { PileOfCards } from "./pile";
import { withNames } from "./sentences";

type Pile = v1.ViewDescription_Pile;
type Event = v1.EventDescription;

export function scene(
  view: v1.ViewDescription,
  name: Names,
  past: Event[],
  effects: Event[],
): Scene {
  const dealt = effects.some(({ kind }) => kind.case === "roundStarted");
  const moment = dealt ? undefined : passingMoment(past, effects);
  const piles = view.piles.map((it) => (it.title === "last trick" ? asPlayed(it, past) : it));
  const isInMoment = ({ place, cards }: Pile) =>
    moment?.targets.includes(placeName(place)) && cards.length === moment.piles.length;
  const shared = piles.filter((it) => it.place?.seat === undefined && !isInMoment(it));
  const owned = piles.filter(({ place }) => place?.seat !== undefined);
  const targets = movementsOf(past).map(({ target }) => placeName(target));
  const whenPlayed = ({ place }: Pile) => targets.lastIndexOf(placeName(place));
  const trick = owned
    .filter(({ title }) => title === "trick")
    .sort((a, b) => whenPlayed(a) - whenPlayed(b));
  const inPlay = moment ?? { piles: trick, caption: "", targets: [] };
  // Where the table has one face-up pile and nothing else to look at, it is drawn large.
  const faceUp = shared.filter(({ place }) => isFaceUp(place));
  const board = faceUp.length === 1 && !inPlay.piles.length ? faceUp : [];
  const pile = (it: Pile) => <PileOfCards key={placeName(it.place)} pile={it} />;
  return {
    stage: view.round ? `Round ${view.round}` : "",
    goal: view.goal,
    centre: (
      <div class="described">
        <CardsInPlay moment={inPlay} name={name} />
        <div class="piles">{board.map(pile)}</div>
        <div class="piles lesser">{shared.filter((it) => !board.includes(it)).map(pile)}</div>
        <ul class="facts">
          {view.facts.map((fact) => (
            <li key={fact.name}>{inWords(fact, name)}</li>
          ))}
        </ul>
      </div>
    ),
    seats: view.seats.map(({ score = 0, roundScores, facts }, seat) => ({
      score,
      roundScores,
      titles: [partnership(view, seat, name), ...facts.map((it) => inWords(it, name))],
      extras: owned.filter((it) => it.place?.seat === seat && !trick.includes(it)).map(pile),
    })),
  };
}

/** Each seat's cards over its name. */
export function CardsInPlay({ moment: { piles, caption }, name }: { moment: Moment; name: Names }) {
  if (!piles.length) return null;
  return (
    <div class="in-play">
      <div class="piles">
        {piles.map((it) => (
          <PileOfCards
            key={placeName(it.place)}
            pile={it}
            owner={it.place?.seat === undefined ? undefined : name(it.place.seat)}
          />
        ))}
      </div>
      {caption && <p>{withNames(caption, name)}</p>}
    </div>
  );
}

/** A trick is gathered in the order of the seats. */
function asPlayed(pile: Pile, past: Event[]): Pile {
  const played = movementsOf(past)
    .filter(({ target }) => target?.name === "trick")
    .flatMap(({ cards }) => cards.map(({ name }) => name));
  const when = ({ name }: v1.CardFace) => played.lastIndexOf(name);
  return { ...pile, cards: pile.cards.toSorted((a, b) => when(a) - when(b)) };
}

function partnership({ seats }: v1.ViewDescription, seat: number, name: Names): string | false {
  const { team, teamName } = seats[seat] ?? {};
  const partners = seats.flatMap((it, at) => (it.team === team && at !== seat ? [name(at)] : []));
  if (team === undefined || !partners.length) return false;
  if (partners.includes("You")) return "Your partner";
  return teamName || `With ${formatList(partners)}`;
}

function inWords(fact: v1.ViewDescription_Fact, name: Names): string {
  if (fact.value === "yes") return capitalize(fact.name);
  const space = /^-?\d+$/.test(fact.value) ? "\u00a0" : " ";
  return capitalize(`${fact.name}:${space}${withNames(fact.value, name)}`);
}
