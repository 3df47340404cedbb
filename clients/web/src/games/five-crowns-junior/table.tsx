import * as v1 from "cardhall-client/v1";
import { Card } from "../../cards/card";
import { FaceDownPile, FaceUpPile, Spot } from "../../table/piles";
import { capital, counted } from "../../words";
import { cardNames, type Drawing } from "../drawing";
import { Chips, colorFace, lookOf, wildFace } from "./art";

const Kind = v1.FiveCrownsJuniorMove_Kind;
const Color = v1.FiveCrownsJuniorCard_Color;

function face({ color, number, starred }: v1.FiveCrownsJuniorCard, view?: v1.FiveCrownsJuniorView) {
  return colorFace(color, number, starred, starred && color === view?.wild);
}

export const fiveCrownsJunior: Drawing<
  v1.FiveCrownsJuniorView,
  v1.FiveCrownsJuniorMove,
  v1.FiveCrownsJuniorEvent,
  v1.FiveCrownsJuniorResult
> = {
  cover: [colorFace(Color.BLUE, 3), colorFace(Color.ORANGE, 3), colorFace(Color.PINK, 3, true)],
  goal: "Collect five cards of one colour or one number. The most treasure wins.",
  rules: [
    "On your turn take a card, from the draw pile or the discards, and then discard one.",
    "Starred cards of the round’s wild colour stand for any colour and any number.",
    "With five that match, go out. Everybody else gets one more turn.",
    "A match of five wins a treasure chip. Otherwise you get a Robby chip for each card outside your largest match of three or more.",
    "After five rounds the most treasure wins, and then the fewest Robby chips.",
  ],
  unit: "Treasure",
  face,

  scene: (view) => ({
    stage: `Round ${view.round}`,
    centre: (
      <>
        <FaceDownPile label="Draw pile" size={view.drawPileSize} />
        <FaceUpPile label="Discards" faces={view.discardPile.map((card) => face(card, view))} />
        <Spot label={`${capital(lookOf(view.wild).word)} stars are wild`}>
          <span key={view.wild} class="turning large">
            <Card face={wildFace(view.wild)} />
          </span>
        </Spot>
      </>
    ),
    seats: view.seats.map(({ treasureChips = 0, robbyChips = 0, roundScores }, seat) => ({
      score: treasureChips,
      tiebreak: counted(robbyChips, "Robby chip"),
      roundScores,
      titles: [seat === view.dealer && "Dealer", seat === view.wentOut && "Went out"],
      things: (
        <span class="purse">
          <Chips kind="treasure" count={treasureChips} />
          <Chips kind="Robby" count={robbyChips} />
        </span>
      ),
    })),
  }),

  action(move) {
    const cards = move.cards.map((card) => face(card));
    const card = cardNames(cards);
    switch (move.kind) {
      case Kind.DRAW:
        return { label: "Draw a card", deed: "drew a card", pile: v1.Zone.DRAW_PILE };
      case Kind.TAKE:
        return { label: "Take the discard", deed: "took the discard", pile: v1.Zone.DISCARD_PILE };
      case Kind.GO_OUT:
        return { label: "Go out", deed: `discarded ${card} and went out`, cards, special: true };
      default:
        return { label: `Discard ${card}`, deed: `discarded ${card}`, cards };
    }
  },

  prompt(moves, { wentOut }) {
    if (moves.some(({ kind }) => kind === Kind.GO_OUT)) {
      return "Five of your cards match! Pick the marked card to discard, and go out.";
    }
    const last = wentOut === undefined ? "" : "It is your last of the round. ";
    const drawing = moves.some(({ kind }) => kind === Kind.DRAW);
    return last + (drawing ? "Draw a card, or take the top discard." : "Pick a card to discard.");
  },

  tell({ kind }, name) {
    switch (kind.case) {
      case "roundStarted":
        return `Round ${kind.value.round}: ${name(kind.value.dealer)} dealt`;
      case "wildTurned":
        return `${capital(lookOf(kind.value.color).word)} stars are wild`;
    }
  },

  roundEnd({ kind }, name) {
    if (kind.case !== "roundScored") return;
    const { round, wentOut, matchSizes, treasureChips, robbyChips } = kind.value;
    return {
      round,
      reason: wentOut === undefined ? "Nobody went out in time." : `${name(wentOut)} went out.`,
      seats: matchSizes.map((size, seat) => {
        const treasure = treasureChips[seat] ?? 0;
        const [chip, count] = treasure
          ? (["treasure", treasure] as const)
          : (["Robby", robbyChips[seat] ?? 0] as const);
        return {
          working: `${size ? `A match of ${size}` : "No match"} · ${counted(count, `${chip} chip`)}`,
          gain: <Chips kind={chip} count={count} />,
        };
      }),
    };
  },

  tally: (scores, { kind }) =>
    kind.case === "roundScored"
      ? scores.map((score, seat) => score + (kind.value.treasureChips[seat] ?? 0))
      : scores,

  ending: () => "The most treasure wins, and then the fewest Robby chips.",
};
