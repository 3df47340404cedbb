import * as v1 from "cardhall-client/v1";
import { Captioned, FaceDownPile, FaceUpPile } from "../../table/piles";
import { formatList, formatNumber, formatSigned } from "../../text";
import { addPoints, type GameRenderer, laidBy } from "../renderer";
import { Marker, numberFace, SHAMROCK } from "./art";

const Kind = v1.JunipoakMove_Kind;
const Points = v1.JunipoakEvent_PointsGiven_Reason;

const GIVEN_FOR: Partial<Record<v1.JunipoakEvent_PointsGiven_Reason, string>> = {
  [Points.BUSTED]: "not calling",
  [Points.BUSTER]: "busting the holder",
  [Points.SHAMROCK]: "turning up the Shamrock",
};

const describePoints = ({ points, reason }: v1.JunipoakEvent_PointsGiven) =>
  `${formatSigned(points)} for ${GIVEN_FOR[reason]}`;

const face = (card: v1.JunipoakCard) => (card.shamrock ? SHAMROCK : numberFace(card.value));

export const junipoak: GameRenderer<
  v1.JunipoakView,
  v1.JunipoakMove,
  v1.JunipoakEvent,
  v1.JunipoakResult
> = {
  sampleCards: [2, 5, 7].map(numberFace),
  goal: "Lay cards that add up to the target. The lowest total wins.",
  rules: [
    "The table counts up from 1. Lay any cards that add up to the target, refill from your own pile and go again.",
    "If you can play, you must. If not, draw a card or pass.",
    "The first to empty their pile is the holder and should call “Junipoak!”. If they forget, another player may bust them: the holder gets +5 and the buster −5. Once the holder is below 4 cards, nobody draws.",
    "The round ends when the holder’s turn comes and they cannot play. The holder scores their hand; the others score theirs less the holder’s.",
    "A high total, normally 100, ends the game.",
    "A Shamrock, if used, is any of 1 to 10 in a play, and costs 10 if it is left in your hand. A dealer who turns it up gets −10 and chooses the count.",
  ],
  unit: "Points",
  face,

  scene: (view, name) => ({
    stage: `Round ${view.round}`,
    centre: (
      <>
        <FaceUpPile label="Played" faces={view.centre.map(face)} depth={4} />
        <Captioned label={view.target ? `The count is ${view.count}` : "The dealer sets the count"}>
          <p class="target">
            <small>Target</small> <b key={view.target}>{view.target ?? "?"}</b>
          </p>
        </Captioned>
        <Captioned
          label={view.holder === undefined ? "No holder yet" : `Holder: ${name(view.holder)}`}
        >
          <Marker side={view.marker} />
        </Captioned>
      </>
    ),
    seats: view.seats.map(({ total = 0, roundScores, pileSize = 0 }, seat) => ({
      score: total,
      roundScores,
      titles: [
        seat === view.dealer && "Dealer",
        seat === view.holder && (view.called ? "Holder, called" : "Holder"),
      ],
      extras: <FaceDownPile label="Pile" size={pileSize} seat={seat} />,
    })),
  }),

  describeMove({ kind, cards, number }) {
    const faces = cards.map(face);
    const sum = faces.map(({ name }) => name).join(" + ");
    switch (kind) {
      case Kind.PLAY:
        return { label: `Play ${sum}`, pastTense: `played ${sum}`, cards: faces };
      case Kind.DRAW:
        return { label: "Draw a card", pastTense: "drew a card", pile: v1.Zone.DRAW_PILE };
      case Kind.CALL:
        return { label: "Call “Junipoak!”", pastTense: "called “Junipoak!”", highlighted: true };
      case Kind.BUST:
        return { label: "Bust the holder", pastTense: "busted the holder", highlighted: true };
      case Kind.START:
        return { label: String(number), pastTense: `started the count at ${number}` };
      default:
        return { label: "Pass", pastTense: "passed" };
    }
  },

  prompt(moves, { target }) {
    const may = (kind: v1.JunipoakMove_Kind) => moves.some((move) => move.kind === kind);
    if (may(Kind.START)) return "You turned up the Shamrock. Choose where the count starts.";
    if (may(Kind.CALL)) return "Your pile is empty. Call before your turn ends, or risk a bust.";
    if (may(Kind.BUST)) return "The holder forgot to call. Bust them, then take your turn.";
    if (may(Kind.PLAY)) return `Pick cards that add up to ${target}.`;
    return may(Kind.DRAW) ? `You cannot make ${target}, so draw.` : "You cannot play or draw.";
  },

  describeEvent({ kind }, name) {
    switch (kind.case) {
      case "roundStarted":
        return `Round ${kind.value.round}: ${name(kind.value.dealer)} dealt`;
      case "cutDecided":
        return `${name(kind.value.dealer)} cut the lowest card`;
      case "holderFound":
        return `${name(kind.value.seat)} emptied a pile first and took the marker`;
      case "markerTurned":
        return `The marker shows ${kind.value.marker === v1.JunipoakView_Marker.DRAW ? "Draw" : "No-Draw"}`;
      case "pointsGiven":
        return `${name(kind.value.seat)} got ${describePoints(kind.value)}`;
    }
  },

  roundEnd({ kind }, name, events) {
    if (kind.case !== "roundScored") return;
    const { round, holder = 0, handValues, scores, totals } = kind.value;
    const given = events.flatMap(({ kind }) => (kind.case === "pointsGiven" ? [kind.value] : []));
    const detail = (seat: number) => [
      seat === holder
        ? `Holder, with ${handValues[seat]}`
        : `${handValues[seat]} less the holder’s ${handValues[holder]}`,
      ...given.filter((it) => it.seat === seat).map(describePoints),
      `total ${formatNumber(totals[seat] ?? 0)}`,
    ];
    return {
      round,
      reason: `${name(holder)} held the marker. Low scores are good.`,
      seats: scores.map((score, seat) => ({
        detail: detail(seat).join(" · "),
        cards: [{ faces: laidBy(seat, v1.Zone.SHOWN, events).flatMap((it) => it.cards.map(face)) }],
        gain: formatSigned(score),
      })),
    };
  },

  scoresAfter(scores, { kind }) {
    if (kind.case === "pointsGiven") return addPoints(scores, kind.value.seat, kind.value.points);
    return kind.case === "roundScored" ? kind.value.totals : scores;
  },

  describeResult: ({ losers }, name) =>
    losers.length
      ? `${formatList(losers.map(name))} reached the losing score. The lowest total wins.`
      : "The last round is over. The lowest total wins.",
};
