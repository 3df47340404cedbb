import * as v1 from "cardhall-client/v1";
import { BothEnds, Card, CardText, CornerIndex, type Face } from "../../cards/card";
import { Shape } from "../../cards/shapes";
import { range } from "../../text";

const LEAF = "#2c7a45";
const INKS = ["#b3382c", "#b85c14", "#8f7010", LEAF, "#16767a", "#245fa8", "#5b47a8", "#93357f"];
const BARK = "#6b4423";

/** The number, in a wreath of as many acorns. */
export function numberFace(value: number): Face {
  const ink = value === 10 ? BARK : (INKS[value - 1] ?? "#39424e");
  return {
    name: String(value),
    art: (
      <g fill={ink}>
        <ellipse cx="50" cy="70" rx="31" ry="39" opacity="0.12" />
        {range(value).map((acorn) => {
          const angle = (2 * Math.PI * acorn) / value;
          const [x, y] = [50 + 31 * Math.sin(angle), 70 - 39 * Math.cos(angle)];
          return <Shape key={acorn} name="acorn" x={x} y={y} size={18} />;
        })}
        <CardText y={84} size={value > 9 ? 38 : 44}>
          {value}
        </CardText>
        <BothEnds>
          {() => (
            <>
              <CornerIndex>{value}</CornerIndex>
              {(value === 6 || value === 9) && <rect x="9" y="29" width="12" height="2" />}
            </>
          )}
        </BothEnds>
      </g>
    ),
  };
}

export const SHAMROCK: Face = {
  name: "Shamrock",
  art: (
    <g fill={LEAF}>
      <circle cx="50" cy="70" r="42" opacity="0.12" />
      <path d="M49 68Q50 92 40 102L45 105Q55 92 51 68z" />
      {[0, 105, 255].map((turn) => (
        <g key={turn} transform={`rotate(${turn} 50 68)`}>
          <Shape name="heart" y={53} size={32} />
        </g>
      ))}
      <BothEnds>{() => <CornerIndex>S</CornerIndex>}</BothEnds>
    </g>
  ),
};

/** The two-sided Junipoak card. */
export function Marker({ side }: { side: v1.JunipoakView_Marker }) {
  const stopped = side === v1.JunipoakView_Marker.NO_DRAW;
  const art = (
    <g fill="#fdf9ef">
      <rect x="6" y="6" width="88" height="128" rx="4" fill={stopped ? "#a32b28" : LEAF} />
      <CardText y={26} size={14}>
        JUNIPOAK
      </CardText>
      <Shape name="acorn" y={68} size={40} />
      <g fill="none" stroke="#fdf9ef" stroke-width="4">
        <circle cx="50" cy="68" r="30" />
        {stopped && <path d="M29 89L71 47" />}
      </g>
      <CardText y={122} size={stopped ? 15 : 20}>
        {stopped ? "NO DRAW" : "DRAW"}
      </CardText>
    </g>
  );
  return (
    <span key={side} class="turning">
      <Card face={{ name: stopped ? "Marker: No-Draw" : "Marker: Draw", art }} />
    </span>
  );
}
