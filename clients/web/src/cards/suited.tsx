/** Cards with a rank and a suit. */

import { BothEnds, CornerIndex, type Face } from "./card";
import { Shape, type ShapeName } from "./shapes";

export interface Suit {
  shape: ShapeName;
  ink: string;
}

export const INK = { red: "#c2262e", black: "#1d2330", gold: "#d9a437", skin: "#f5dcbc" };

const COURT = ["jack", "queen", "king", "ace"];

// By rank: the heights of the pips in each side column, and then in the middle one.
const PIPS: Record<number, [number[], number[]]> = {
  2: [[], [34, 106]],
  3: [[], [34, 70, 106]],
  4: [[34, 106], []],
  5: [[34, 106], [70]],
  6: [[34, 70, 106], []],
  7: [[34, 70, 106], [52]],
  8: [
    [34, 70, 106],
    [52, 88],
  ],
  9: [[31, 57, 83, 109], [70]],
  10: [
    [31, 57, 83, 109],
    [44, 96],
  ],
};

/** An ace is rank 1 or 14. */
export function suitedFace(rank: number, suit: Suit): Face {
  const title = rank === 1 ? "ace" : COURT[rank - 11];
  return {
    name: `${title ?? rank} of ${suit.shape}s`,
    art: (
      <g fill={suit.ink}>
        {title === undefined && <Pips rank={rank} shape={suit.shape} />}
        {title === "ace" && <Shape name={suit.shape} size={52} />}
        {title && title !== "ace" && <Court title={title} suit={suit} />}
        <BothEnds>
          {() => (
            <>
              <CornerIndex>{title?.charAt(0).toUpperCase() ?? rank}</CornerIndex>
              <Shape name={suit.shape} x={15} y={39} size={17} />
            </>
          )}
        </BothEnds>
      </g>
    ),
  };
}

function Pips({ rank, shape }: { rank: number; shape: ShapeName }) {
  const [sides = [], middle = []] = PIPS[rank] ?? [];
  const column = (x: number, heights: number[]) =>
    heights.map((y) => (
      <Shape key={y} name={shape} x={x} y={y} size={rank > 8 ? 18 : 20} turn={y > 70 ? 180 : 0} />
    ));
  return <>{[column(36, sides), column(50, middle), column(64, sides)]}</>;
}

function Court({ title, suit }: { title: string; suit: Suit }) {
  return (
    <>
      <rect x="26" y="12" width="48" height="116" rx="3" fill="#f4e9cd" stroke={INK.gold} />
      <BothEnds>
        {() => (
          <>
            {title === "queen" && <path d="M41 30Q33 44 36 55H64Q67 44 59 30z" fill="#8a5426" />}
            <path d="M27 70.3Q27 52 43 49H57Q73 52 73 70.3z" />
            <path d="M41 49L50 62 59 49z" fill={INK.gold} />
            <Shape name={suit.shape} x={36} y={63} size={9} fill="#fdf9ef" />
            <Head />
            {title === "king" && (
              <path d="M41 41Q50 47 59 41 58 54 50 57 42 54 41 41z" fill="#ddd" />
            )}
            {title === "jack" ? (
              <>
                <path d="M53 27Q58 13 70 16 66 26 53 27z" fill={INK.gold} />
                <path d="M37 33Q38 21 52 23 62 24 62 33z" />
              </>
            ) : (
              <Shape name="crown" y={26} size={title === "king" ? 26 : 20} fill={INK.gold} />
            )}
          </>
        )}
      </BothEnds>
    </>
  );
}

export function Head() {
  return (
    <>
      <ellipse cx="50" cy="39" rx="9.5" ry="11" fill={INK.skin} />
      <path
        d="M46 37v1M54 37v1M47 43q3 2 6 0"
        fill="none"
        stroke={INK.black}
        stroke-width="1.4"
        stroke-linecap="round"
      />
    </>
  );
}
