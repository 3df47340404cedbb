/** The table of any game that has none of its own, drawn from the server's descriptions. */

import * as v1 from "cardhall-client/v1";
import { Card, Spread } from "../../cards/card";
import type { Names } from "../../names";
import { Captioned, placeName } from "../../table/piles";
import { capitalize, formatSigned, pluralize } from "../../text";
import { type GameRenderer, movementsOf } from "../renderer";
import { face } from "./art";
import { withNames } from "./sentences";

type Pile = v1.ViewDescription_Pile;
type Renderer = GameRenderer<
  v1.ViewDescription,
  v1.MoveDescription,
  v1.EventDescription,
  v1.ResultDescription
>;

const SPREAD_OUT = [v1.Zone.FACE_UP, v1.Zone.SHOWN, v1.Zone.PRIVATE];
const MAX_SPREAD = 16;
const MAX_STACKED = 4;

export function plugInRenderer(game: v1.Game): Renderer {
  const spaced = [0.2, 0.6, 0.99].map((share) => game.cards[Math.floor(share * game.cards.length)]);
  return {
    sampleCards: [...new Set(spaced)].flatMap((card) => (card ? [face(card)] : [])),
    goal: game.summary,
    rules: (game.rules || game.summary).split("\n").filter(Boolean),
    unit: "Score",
    defaultBot: ["greedy", "search"].find((bot) => game.bots.includes(bot)) ?? "random",
    hasTeams: game.teamCount > 0,
    quotesMoves: true,
    usesDescriptions: true,
    face,
    scene,

    describeMove({ label, cards }, _effects, view) {
      // A move's cards may lie on the table, and then it is a button like any other.
      const held = cards.every((card) => view?.hand.some(({ name }) => name === card.name));
      const picked = cards.length && held ? cards.map(face) : undefined;
      return { label: capitalize(label), pastTense: label, cards: picked };
    },

    prompt(moves, { hand }) {
      const held = new Set(hand.map(({ name }) => name));
      const picks = moves.filter(({ cards }) => cards[0] && held.has(cards[0].name));
      const [first] = picks;
      if (!first) return "Choose a move.";
      const sizes = new Set(picks.map(({ cards }) => cards.length));
      const cards = sizes.size > 1 ? "cards" : pluralize(first.cards.length, "card");
      const verbs = new Set(picks.map(({ label, cards }) => label.split(` ${cards[0]?.name}`)[0]));
      const purpose = verbs.size > 1 ? "" : ` to ${[...verbs]}`;
      return `Pick ${cards}${purpose}${picks.length < moves.length ? ", or choose a move" : ""}.`;
    },

    describeEvent: ({ text }, name) => withNames(text, name),

    roundEnd({ kind }) {
      if (kind.case !== "roundScored") return;
      const seats = kind.value.scores.map((score) => ({ detail: "", gain: formatSigned(score) }));
      return { round: kind.value.round, reason: "", seats };
    },

    scoresAfter: (scores, { kind }) =>
      kind.case === "roundScored"
        ? scores.map((score, seat) => score + (kind.value.scores[seat] ?? 0))
        : scores,

    describeResult: ({ text }, name) => withNames(text, name),
  };
}

const scene: Renderer["scene"] = (view, name, past) => {
  const shared = view.piles.filter(({ place }) => place?.seat === undefined);
  const owned = view.piles.filter((pile) => !shared.includes(pile));
  const targets = movementsOf(past).map(({ target }) => placeName(target));
  const whenPlayed = ({ place }: Pile) => targets.lastIndexOf(placeName(place));
  const trick = owned
    .filter(({ title }) => title === "trick")
    .sort((a, b) => whenPlayed(a) - whenPlayed(b));
  const pile = (it: Pile, label?: string) => (
    <PileOfCards key={placeName(it.place)} pile={it} label={label} />
  );
  return {
    stage: view.round ? `Round ${view.round}` : "",
    centre: (
      <div class="described">
        {trick.length > 0 && (
          <div class="piles">{trick.map((it) => pile(it, name(it.place?.seat)))}</div>
        )}
        <div class={trick.length || shared.length > 2 ? "piles lesser" : "piles"}>
          {shared.map((it) => pile(it))}
        </div>
        <ul class="facts">
          {view.facts.map((fact) => (
            <li key={fact.name}>{inWords(fact, name)}</li>
          ))}
        </ul>
      </div>
    ),
    seats: view.seats.map(({ score = 0, roundScores, team, facts }, seat) => ({
      score,
      roundScores,
      titles: [team !== undefined && `Team ${team + 1}`, ...facts.map((it) => inWords(it, name))],
      extras: owned
        .filter((it) => it.place?.seat === seat && !trick.includes(it))
        .map((it) => pile(it)),
    })),
  };
};

function inWords(fact: v1.ViewDescription_Fact, name: Names): string {
  return capitalize(
    fact.value === "yes" ? fact.name : `${fact.name}: ${withNames(fact.value, name)}`,
  );
}

function PileOfCards({
  pile: { place, title, size, cards },
  label,
}: {
  pile: Pile;
  label?: string;
}) {
  const shown = cards.slice(SPREAD_OUT.includes(place?.zone ?? 0) ? -MAX_SPREAD : -MAX_STACKED);
  return (
    <Captioned label={label ?? capitalize(shown.length < size ? `${title} · ${size}` : title)}>
      <span class="pile" data-place={placeName(place)}>
        {shown.length ? (
          <Spread faces={shown.map(face)} />
        ) : (
          <span class={size > 2 ? "stack deep" : "stack"}>
            <Card />
          </span>
        )}
      </span>
    </Captioned>
  );
}
