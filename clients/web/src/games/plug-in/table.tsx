/** The table of any game that has none of its own, drawn from the server's descriptions. */

import type * as v1 from "cardhall-client/v1";
import { capitalize, formatNumber, formatSigned, pluralize } from "../../text";
import type { GameRenderer } from "../renderer";
import { face } from "./art";
import { clearingIn, lastMoment } from "./moments";
import { CardsInPlay, scene } from "./scene";
import { withNames } from "./sentences";

type Renderer = GameRenderer<
  v1.ViewDescription,
  v1.MoveDescription,
  v1.EventDescription,
  v1.ResultDescription
>;

export function plugInRenderer(game: v1.Game): Renderer {
  const spaced = [0.2, 0.6, 0.99].map((share) => game.cards[Math.floor(share * game.cards.length)]);
  return {
    sampleCards: [...new Set(spaced)].flatMap((card) => (card ? [face(card)] : [])),
    goal: game.summary,
    // A line that stops in mid-sentence was only wrapped.
    rules: (game.rules || game.summary).trim().split(/(?<=[.!?:"”)])\n+/),
    unit: capitalize(game.pointsUnit) || "Score",
    defaultBot: ["greedy", "search"].find((bot) => game.bots.includes(bot)) ?? "random",
    hasTeams: game.teamCount > 0,
    quotesMoves: true,
    usesDescriptions: true,
    face,
    withNames,
    scene,
    clearsTable: (effects) => Boolean(clearingIn(effects)),
    lastCards: (past, effects, name) => (
      <CardsInPlay moment={lastMoment(past, effects)} name={name} />
    ),

    describeMove({ label, cards }, _effects, view) {
      // A move's cards may lie on the table, and then it is a button like any other.
      const held = cards.every((card) => view?.hand.some(({ name }) => name === card.name));
      const picked = cards.length && held ? cards.map(face) : undefined;
      return { label: capitalize(label), pastTense: label, cards: picked, plain: !picked };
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

    roundEnd(event, name, _round, past) {
      if (event.kind.case !== "roundScored") return;
      const { round, scores, summary, details } = event.kind.value;
      const totals = past.reduce(scoresAfter, scores);
      const seats = scores.map((score, seat) => {
        const parts = [details[seat], `total ${formatNumber(totals[seat] ?? 0)}`];
        const detail = capitalize(withNames(parts.filter(Boolean).join(" · "), name));
        return { detail, gain: formatSigned(score) };
      });
      return { round, reason: withNames(summary, name), seats };
    },

    scoresAfter,

    describeResult: ({ text }, name) => withNames(text, name),
  };
}

function scoresAfter(scores: number[], { kind }: v1.EventDescription): number[] {
  if (kind.case !== "roundScored") return scores;
  return scores.map((score, seat) => score + (kind.value.scores[seat] ?? 0));
}
