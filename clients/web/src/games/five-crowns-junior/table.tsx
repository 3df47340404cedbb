import * as v1 from "cardhall-client/v1";
import { Card } from "../../cards/card";
import { Captioned, FaceDownPile, FaceUpPile } from "../../table/piles";
import { capitalize, pluralize } from "../../text";
import { cardNames, type GameRenderer, laidBy, movementsOf } from "../renderer";
import { Chips, colorFace, styleOf, wildFace } from "./art";

const Kind = v1.FiveCrownsJuniorMove_Kind;
const Color = v1.FiveCrownsJuniorCard_Color;

function faceIn(wild: v1.FiveCrownsJuniorCard_Color | undefined, card: v1.FiveCrownsJuniorCard) {
  const { color, number, starred } = card;
  return colorFace(color, number, starred, starred && color === wild);
}

const face = (card: v1.FiveCrownsJuniorCard, view?: v1.FiveCrownsJuniorView) =>
  faceIn(view?.wild, card);

export const fiveCrownsJunior: GameRenderer<
  v1.FiveCrownsJuniorView,
  v1.FiveCrownsJuniorMove,
  v1.FiveCrownsJuniorEvent,
  v1.FiveCrownsJuniorResult
> = {
  sampleCards: [
    colorFace(Color.BLUE, 3),
    colorFace(Color.ORANGE, 3),
    colorFace(Color.PINK, 3, true),
  ],
  goal: "Collect five cards of one colour or one number. The most treasure wins.",
  rules: [
    "On your turn take a card, from the draw pile or the discards, and then discard one.",
    "Starred cards of the round’s wild colour stand for any colour and any number.",
    "With five that match, go out. Everybody else gets one more turn.",
    "A match of five wins a treasure chip. Otherwise you get a Robby chip for each card outside your largest match of three or more.",
    "After five rounds the most treasure wins, and then the fewest Robby chips.",
  ],
  unit: "Treasure",
  tiebreakUnit: "Robby chips",
  face,

  scene: (view) => ({
    stage: `Round ${view.round}`,
    centre: (
      <>
        <FaceDownPile label="Draw pile" size={view.drawPileSize} />
        <FaceUpPile label="Discards" faces={view.discardPile.map((card) => face(card, view))} />
        <Captioned label={`${capitalize(styleOf(view.wild).word)} stars are wild`}>
          <span key={view.wild} class="turning large">
            <Card face={wildFace(view.wild)} />
          </span>
        </Captioned>
      </>
    ),
    seats: view.seats.map(({ treasureChips = 0, robbyChips = 0, roundScores }, seat) => ({
      score: treasureChips,
      tiebreak: robbyChips,
      roundScores,
      titles: [seat === view.dealer && "Dealer", seat === view.wentOut && "Went out"],
      extras: (
        <span class="chip-counts">
          <Chips kind="treasure" count={treasureChips} />
          <Chips kind="Robby" count={robbyChips} />
        </span>
      ),
    })),
  }),

  describeMove(move, effects = []) {
    const cards = move.cards.map((card) => face(card));
    const card = cardNames(cards);
    switch (move.kind) {
      case Kind.DRAW:
        return { label: "Draw a card", pastTense: "drew a card", pile: v1.Zone.DRAW_PILE };
      case Kind.TAKE: {
        const taken = cardNames(movementsOf(effects)[0]?.cards.map((it) => face(it)) ?? []);
        const pastTense = `took ${taken} from the discards`;
        return { label: "Take the discard", pastTense, pile: v1.Zone.DISCARD_PILE };
      }
      case Kind.GO_OUT:
        return {
          label: "Go out",
          pastTense: `discarded ${card} and went out`,
          cards,
          highlighted: true,
        };
      default:
        return { label: `Discard ${card}`, pastTense: `discarded ${card}`, cards };
    }
  },

  prompt(moves, { wentOut }) {
    if (moves.some(({ kind }) => kind === Kind.GO_OUT)) {
      return "Five of your cards match! Pick the marked card to discard, and go out.";
    }
    const last = wentOut === undefined ? "" : "It is your last of the round. ";
    const mayDraw = moves.some(({ kind }) => kind === Kind.DRAW);
    return last + (mayDraw ? "Draw a card, or take the top discard." : "Pick a card to discard.");
  },

  describeEvent({ kind }, name) {
    switch (kind.case) {
      case "roundStarted":
        return `Round ${kind.value.round}: ${name(kind.value.dealer)} dealt`;
      case "wildTurned":
        return `${capitalize(styleOf(kind.value.color).word)} stars are wild`;
    }
  },

  roundEnd({ kind }, name, events) {
    if (kind.case !== "roundScored") return;
    const { round, wentOut, matchSizes, treasureChips, robbyChips } = kind.value;
    const [wild] = events.flatMap((it) =>
      it.kind.case === "wildTurned" ? it.kind.value.color : [],
    );
    const ending =
      wentOut === undefined ? "Nobody went out in time." : `${name(wentOut)} went out.`;
    return {
      round,
      reason: wild ? `${ending} ${capitalize(styleOf(wild).word)} stars were wild.` : ending,
      seats: matchSizes.map((size, seat) => {
        const treasure = treasureChips[seat] ?? 0;
        const [chip, count] = treasure
          ? (["treasure", treasure] as const)
          : (["Robby", robbyChips[seat] ?? 0] as const);
        // A seat lays its match first, and the rest of its hand after it.
        const laid = laidBy(seat, v1.Zone.SHOWN, events).flatMap((it) => it.cards);
        const faces = laid.map((card) => faceIn(wild, card));
        return {
          cards: [
            { caption: "Matched", faces: faces.slice(0, size) },
            { caption: "Unmatched", faces: faces.slice(size) },
          ],
          detail: `${size ? `A match of ${size}` : "No match"} · ${pluralize(count, `${chip} chip`)}`,
          gain: <Chips kind={chip} count={count} />,
        };
      }),
    };
  },

  scoresAfter: (scores, { kind }) =>
    kind.case === "roundScored"
      ? scores.map((score, seat) => score + (kind.value.treasureChips[seat] ?? 0))
      : scores,

  describeResult: () => "The most treasure wins, and then the fewest Robby chips.",
};
