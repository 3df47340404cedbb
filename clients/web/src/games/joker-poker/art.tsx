import * as v1 from "cardhall-client/v1";
import { BothEnds, CardText, type Face } from "../../cards/card";
import { Icon } from "../../cards/shapes";
import { Head, INK, type Suit } from "../../cards/suited";

const Allowed = v1.JokerPokerView_Allowed;

export const HEARTS: Suit = { shape: "heart", ink: INK.red };
export const DIAMONDS: Suit = { shape: "diamond", ink: INK.red };
export const CLUBS: Suit = { shape: "club", ink: INK.black };
export const SPADES: Suit = { shape: "spade", ink: INK.black };

/** As printed on the box, from a roll of 1. The lit row is the server's word. */
const CHART = [
  { allowed: Allowed.HEARTS, words: "hearts", suits: [HEARTS] },
  { allowed: Allowed.DIAMONDS, words: "diamonds", suits: [DIAMONDS] },
  { allowed: Allowed.CLUBS, words: "clubs", suits: [CLUBS] },
  { allowed: Allowed.SPADES, words: "spades", suits: [SPADES] },
  { allowed: Allowed.RED, words: "any red", suits: [HEARTS, DIAMONDS] },
  { allowed: Allowed.BLACK, words: "any black", suits: [CLUBS, SPADES] },
];

export function describeAllowed(allowed: v1.JokerPokerView_Allowed): string {
  return CHART.find((row) => row.allowed === allowed)?.words ?? "nothing";
}

export function Chart({ allowed }: { allowed: v1.JokerPokerView_Allowed }) {
  return (
    <ol class="chart" aria-label="What each roll allows">
      {CHART.map((row, at) => (
        <li key={row.words} aria-current={row.allowed === allowed}>
          <Die roll={at + 1} />
          <span>{row.words}</span>
          {row.suits.map(({ shape, ink }) => (
            <Icon key={shape} name={shape} fill={ink} />
          ))}
        </li>
      ))}
    </ol>
  );
}

// By roll, the cells of a three-by-three grid that hold a spot.
const PIP_CELLS = ["", "4", "26", "246", "0268", "02468", "023568"];

export function Die({ roll }: { roll: number }) {
  return (
    <svg class="die" viewBox="0 0 100 100" role="img" aria-label={`A roll of ${roll}`}>
      <rect
        x="2"
        y="2"
        width="96"
        height="96"
        rx="20"
        fill="#fff"
        stroke="#a9a08c"
        stroke-width="4"
      />
      {[...(PIP_CELLS[roll] ?? "")].map(Number).map((cell) => (
        <circle
          key={cell}
          cx={27 + 23 * (cell % 3)}
          cy={27 + 23 * Math.floor(cell / 3)}
          r="9"
          fill={INK.black}
        />
      ))}
    </svg>
  );
}

/** Its colour is also written on it. */
export function jokerFace(color: "red" | "black"): Face {
  return {
    name: `${color} joker`,
    art: (
      <g fill={INK[color]}>
        <BothEnds>
          {() =>
            [..."JOKER"].map((letter, at) => (
              <CardText key={letter} x={12} y={18 + 12 * at} size={13}>
                {letter}
              </CardText>
            ))
          }
        </BothEnds>
        <g transform="translate(-30 6) scale(1.6)">
          <path d="M43 46L33 57 44 55 50 63 56 55 67 57 57 46z" />
          <Head />
          <path d="M40 34Q39 25 33 26 39 17 46 26 46 17 50 13 54 17 54 26 61 17 67 26 61 25 60 34 50 29 40 34z" />
          <path
            d="M33 27h0M50 12h0M67 27h0"
            stroke={INK.gold}
            stroke-width="5"
            stroke-linecap="round"
          />
        </g>
        <CardText y={124} size={14}>
          {color.toUpperCase()}
        </CardText>
      </g>
    ),
  };
}
