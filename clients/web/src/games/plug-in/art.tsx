/** Cards of which the page knows only the name and the ink. */

import type * as v1 from "cardhall-client/v1";
import { BothEnds, CardText, CornerIndex, type Face } from "../../cards/card";
import { INK, suitedFace } from "../../cards/suited";

const STANDARD = /^([2-9]|10|[JQKA])([♣♦♠♥])$/;
const SHAPES = { "♣": "club", "♦": "diamond", "♠": "spade", "♥": "heart" } as const;
// Dark enough to read on a card, which the browser's own yellow or pink is not.
const INKS = new Map(
  Object.entries({
    red: INK.red,
    orange: "#c75a00",
    yellow: "#9a7400",
    green: "#1d7a3c",
    blue: "#1f5fbf",
    purple: "#7038b0",
    pink: "#c2307f",
    brown: "#7a4a22",
  }),
);

export function face({ name, ink }: v1.CardFace): Face {
  const fill = INKS.get(ink) ?? INK.black;
  const [, rank, suit] = STANDARD.exec(name) ?? [];
  if (rank && suit) {
    const shape = SHAPES[suit as keyof typeof SHAPES];
    return suitedFace(Number(rank) || 11 + "JQKA".indexOf(rank), { shape, ink: fill });
  }
  return {
    name,
    art: <g fill={fill}>{[...name].length > 2 ? longName(name) : shortName(name)}</g>,
  };
}

function shortName(name: string) {
  return (
    <>
      <BothEnds>{() => <CornerIndex>{name}</CornerIndex>}</BothEnds>
      <CardText y={86} size={44}>
        {name}
      </CardText>
    </>
  );
}

/** Along the left edge, which is all that shows of a card in a hand. */
function longName(name: string) {
  return (
    <>
      <rect x="40" y="12" width="48" height="116" rx="6" opacity="0.25" />
      <g transform="rotate(-90 50 70)">
        <CardText y={47} size={Math.min(26, 200 / name.length)}>
          {name}
        </CardText>
      </g>
    </>
  );
}
