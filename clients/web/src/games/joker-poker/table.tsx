import * as v1 from "cardhall-client/v1";
import { suitedFace } from "../../cards/suited";
import { Captioned, FaceDownPile, FaceUpPile } from "../../table/piles";
import { capitalize } from "../../text";
import { addPoints, cardNames, type GameRenderer } from "../renderer";
import { Chart, CLUBS, DIAMONDS, Die, describeAllowed, HEARTS, jokerFace, SPADES } from "./art";

const Kind = v1.JokerPokerMove_Kind;

function face({ rank, suit, joker }: v1.JokerPokerCard) {
  if (joker) return jokerFace(joker === v1.JokerPokerCard_Joker.RED ? "red" : "black");
  return suitedFace(rank, [HEARTS, DIAMONDS, CLUBS][suit - 1] ?? SPADES);
}

export const jokerPoker: GameRenderer<
  v1.JokerPokerView,
  v1.JokerPokerMove,
  v1.JokerPokerEvent,
  v1.JokerPokerResult
> = {
  sampleCards: [suitedFace(12, HEARTS), suitedFace(13, SPADES), jokerFace("red")],
  goal: "Play what the die allows. The first empty hand wins.",
  rules: [
    "The die says which suit or colour may be played. Everybody makes one move, and then the next player rolls.",
    "Play one allowed card, or a run of them: consecutive ranks, normally three or more.",
    "If you can play, you must. If not, draw a card.",
    "A joker plays only on a roll of its colour (5 or 6), alone or as any rank in a run.",
  ],
  unit: "Cards left",
  face,

  scene: (view) => ({
    stage: `Roll ${view.round}`,
    centre: (
      <>
        <FaceDownPile label="Draw pile" size={view.drawPileSize} />
        <FaceUpPile label="Played" faces={view.playedPile.map(face)} />
        <Captioned label={capitalize(describeAllowed(view.allowed))}>
          <span key={view.round} class="rolling">
            <Die roll={view.roll} />
          </span>
        </Captioned>
        <Chart allowed={view.allowed} />
      </>
    ),
    seats: view.seats.map(({ handSize = 0 }, seat) => ({
      score: handSize,
      roundScores: [],
      titles: [seat === view.roller && "Rolled"],
    })),
  }),

  describeMove(move) {
    const cards = move.cards.map(face);
    const what = cards.length > 1 ? `a run of ${cards.length}` : cardNames(cards);
    switch (move.kind) {
      case Kind.PLAY:
        return { label: `Play ${what}`, pastTense: `played ${cardNames(cards)}`, cards };
      case Kind.DRAW:
        return { label: "Draw a card", pastTense: "drew a card", pile: v1.Zone.DRAW_PILE };
      default:
        return { label: "Pass", pastTense: "passed" };
    }
  },

  prompt(moves, { allowed }) {
    const longest = Math.max(...moves.map(({ cards }) => cards.length));
    const advice = ["You have nothing to play.", "Pick a card.", "Pick a card, or a whole run."];
    return `The die allows ${describeAllowed(allowed)}. ${advice[Math.min(longest, 2)]}`;
  },

  clearsTable: (effects) => effects.some(({ kind }) => kind.case === "dieRolled"),

  describeEvent({ kind }, name) {
    if (kind.case !== "dieRolled") return;
    return `${name(kind.value.roller)} rolled ${kind.value.roll}: ${describeAllowed(kind.value.allowed)}`;
  },

  scoresAfter(scores, { kind }) {
    if (kind.case !== "cardsMoved") return scores;
    const { source, target, count } = kind.value;
    const handOf = (place?: v1.Place) => (place?.zone === v1.Zone.HAND ? place.seat : undefined);
    return addPoints(addPoints(scores, handOf(source), -count), handOf(target), count);
  },

  describeResult: ({ reason }) =>
    reason === v1.JokerPokerResult_Reason.HAND_EMPTY
      ? "A hand is empty. The others rank by the cards they have left."
      : "That was the last roll. The fewest cards wins.",
};
