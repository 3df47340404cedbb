import * as v1 from "cardhall-client/v1";
import { Spread } from "../../cards/card";
import { INK, type Suit, suitedFace } from "../../cards/suited";
import type { Names } from "../../names";
import { Captioned, FaceDownPile, placeName } from "../../table/piles";
import { formatSigned, pluralize } from "../../text";
import { addPoints, cardNames, type GameRenderer, laidBy } from "../renderer";

const Kind = v1.FiveCrownsMeldsMove_Kind;
const Suits = v1.FiveCrownsMeldsCard_Suit;

const STARS: Suit = { shape: "star", ink: "#b57a00" };
const SUITS: Partial<Record<v1.FiveCrownsMeldsCard_Suit, Suit>> = {
  [Suits.HEARTS]: { shape: "heart", ink: INK.red },
  [Suits.CLUBS]: { shape: "club", ink: "#1f7a3d" },
  [Suits.SPADES]: { shape: "spade", ink: INK.black },
  [Suits.DIAMONDS]: { shape: "diamond", ink: "#1c62b8" },
};

const face = ({ rank, suit }: v1.FiveCrownsMeldsCard) => suitedFace(rank, SUITS[suit] ?? STARS);

export const fiveCrownsMelds: GameRenderer<
  v1.FiveCrownsMeldsView,
  v1.FiveCrownsMeldsMove,
  v1.FiveCrownsMeldsEvent,
  v1.FiveCrownsMeldsResult
> = {
  sampleCards: [7, 8, 9].map((rank) => suitedFace(rank, STARS)),
  goal: "Lay down sets and runs for their points. The highest total wins.",
  rules: [
    "A set is three or more cards of one rank. A run is three or more in a row in one suit.",
    "On your turn, draw once and lay as many melds as you like, in any order. Then end your turn. The turned-up card is out of play.",
    "Melded cards score their face value; court cards score 10 and aces 15. Cards left in hand cost nothing.",
    "A round ends when a hand is empty, or when the draw pile is out and nobody melds.",
  ],
  unit: "Points",
  face,

  scene: (view, name, past) => ({
    stage: `Round ${view.round}`,
    centre: (
      <>
        <FaceDownPile label="Draw pile" size={view.drawPileSize} />
        <Captioned label="Out of play">
          <span class="out-of-play">
            <Spread faces={view.discardPile.slice(0, 1).map(face)} />
          </span>
        </Captioned>
        <Melds past={past} name={name} />
      </>
    ),
    seats: view.seats.map(({ total = 0, roundScores }, seat) => ({
      score: total,
      roundScores,
      titles: [seat === view.dealer && "Dealer"],
    })),
  }),

  describeMove(move) {
    const cards = move.cards.map(face);
    switch (move.kind) {
      case Kind.DRAW:
        return { label: "Draw a card", pastTense: "drew a card", pile: v1.Zone.DRAW_PILE };
      case Kind.MELD:
        return {
          label: `Meld ${cards.length} cards`,
          pastTense: `melded ${cardNames(cards)}`,
          cards,
        };
      default:
        return { label: "End turn", pastTense: "ended the turn" };
    }
  },

  warnBefore({ kind }, moves, { hasDrawn, hasMelded, idleTurns = 0, seats }) {
    const holdsMeld = moves.some((move) => move.kind === Kind.MELD);
    if (kind !== Kind.END_TURN || !holdsMeld || hasDrawn || hasMelded) return;
    const last = idleTurns + 1 === seats.length;
    const risk = last ? "This ends the round" : "The round may end before your next turn";
    return `${risk}, and you still hold a meld. It scores nothing in your hand.`;
  },

  prompt(moves) {
    const kinds = new Set(moves.map(({ kind }) => kind));
    if (kinds.has(Kind.MELD)) return "You hold a set or a run. Pick its cards to meld it.";
    return kinds.has(Kind.DRAW) ? "Nothing to meld yet. Draw a card." : "Nothing to meld.";
  },

  describeEvent({ kind }, name) {
    if (kind.case === "roundStarted") {
      return `Round ${kind.value.round}: ${name(kind.value.dealer)} dealt`;
    }
    if (kind.case !== "meldScored") return;
    const shape = kind.value.shape === v1.FiveCrownsMeldsEvent_MeldScored_Shape.SET ? "set" : "run";
    return `${name(kind.value.seat)} scored ${kind.value.points} for the ${shape}`;
  },

  roundEnd({ kind }, name, events) {
    if (kind.case !== "roundScored") return;
    const { round, wentOut, scores, totals } = kind.value;
    return {
      round,
      reason:
        wentOut === undefined
          ? "The draw pile is empty, and everybody ended a turn without melding."
          : `${name(wentOut)} laid down every card.`,
      seats: scores.map((score, seat) => ({
        detail: `${pluralize(totals[seat] ?? 0, "point")} in all`,
        cards: laidBy(seat, v1.Zone.DISCARD_PILE, events).map((it) => ({
          faces: it.cards.map(face),
        })),
        gain: formatSigned(score),
      })),
    };
  },

  scoresAfter: (scores, { kind }) =>
    kind.case === "meldScored" ? addPoints(scores, kind.value.seat, kind.value.points) : scores,

  describeResult: () => "The last round is over. The highest total wins.",
};

/** The view has one discard pile. The events say whose melds it is made of. */
function Melds({ past, name }: { past: v1.FiveCrownsMeldsEvent[]; name: Names }) {
  const round = past.slice(past.findLastIndex(({ kind }) => kind.case === "roundStarted"));
  const scored = round.flatMap(({ kind }) => (kind.case === "meldScored" ? [kind.value] : []));
  const laid = round.flatMap(({ kind }) =>
    kind.case === "cardsMoved" &&
    kind.value.source?.zone === v1.Zone.HAND &&
    kind.value.target?.zone === v1.Zone.DISCARD_PILE
      ? [kind.value.cards.map(face)]
      : [],
  );
  const seats = [...new Set(scored.map(({ seat }) => seat))];
  const points = (seat?: number) =>
    scored.reduce((sum, meld) => sum + (meld.seat === seat ? meld.points : 0), 0);
  return (
    <div class="melds" data-place={placeName({ zone: v1.Zone.DISCARD_PILE })}>
      {laid.length === 0 && <p>Melds go here</p>}
      {seats.map((seat) => (
        <Captioned key={seat} label={`${name(seat)} +${points(seat)}`}>
          <div>
            {laid
              .filter((_, at) => scored[at]?.seat === seat)
              .map((faces) => (
                <Spread key={cardNames(faces)} faces={faces} />
              ))}
          </div>
        </Captioned>
      ))}
    </div>
  );
}
