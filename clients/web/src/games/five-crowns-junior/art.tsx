import * as v1 from "cardhall-client/v1";
import { BothEnds, CardText, CornerIndex, type Face } from "../../cards/card";
import { Shape, type ShapeName } from "../../cards/shapes";
import { pluralize } from "../../text";

const Color = v1.FiveCrownsJuniorCard_Color;
type Color = v1.FiveCrownsJuniorCard_Color;

// Each colour has a shape of its own, so that nobody has to tell colours apart.
const COLOR_STYLES: Record<Color, { word: string; shape: ShapeName; ink: string }> = {
  [Color.UNSPECIFIED]: { word: "unknown", shape: "diamond", ink: "#555" },
  [Color.ORANGE]: { word: "orange", shape: "circle", ink: "#d9690b" },
  [Color.GREEN]: { word: "green", shape: "triangle", ink: "#23853f" },
  [Color.PURPLE]: { word: "purple", shape: "square", ink: "#6a3cb0" },
  [Color.PINK]: { word: "pink", shape: "heart", ink: "#d93a86" },
  [Color.BLUE]: { word: "blue", shape: "drop", ink: "#1a6fc9" },
};

export const styleOf = (color: Color) => COLOR_STYLES[color] ?? COLOR_STYLES[Color.UNSPECIFIED];

export function colorFace(color: Color, number: number, starred = false, wild = false): Face {
  const { word, shape, ink } = styleOf(color);
  return {
    name: `${word} ${number}${starred ? " star" : ""}`,
    art: (
      <g fill={ink}>
        <rect x="4" y="4" width="92" height="132" rx="5" opacity="0.14" />
        <Shape name={shape} size={58} />
        <CardText y={shape === "heart" ? 79 : 83} size={32} fill="#fff">
          {number}
        </CardText>
        <BothEnds>
          {() => (
            <>
              <CornerIndex>{number}</CornerIndex>
              <Shape name={shape} x={15} y={38} size={14} />
              {starred && (
                <g stroke="#7a5200" stroke-width="5">
                  <Shape name="star" x={80} y={20} size={25} fill="#ffc933" />
                </g>
              )}
            </>
          )}
        </BothEnds>
        {wild && (
          <>
            <rect x="28" y="13" width="39" height="16" rx="8" fill="#1d2330" />
            <CardText x={47.5} y={25} size={11} fill="#ffc933">
              WILD
            </CardText>
          </>
        )}
      </g>
    ),
  };
}

/** The large card that names a round's wild colour. */
export function wildFace(color: Color): Face {
  const { word, shape, ink } = styleOf(color);
  return {
    name: `Wild colour: ${word}`,
    art: (
      <g fill="#fff">
        <rect x="5" y="5" width="90" height="130" rx="5" fill={ink} />
        <Shape name="crown" y={25} size={28} fill="#ffc933" />
        <Shape name={shape} y={73} size={54} />
        <Shape name="star" y={73} size={26} fill={ink} />
        <CardText y={123} size={16}>
          {word.toUpperCase()}
        </CardText>
      </g>
    ),
  };
}

/** A treasure chip is a gold coin, and a Robby chip a masked robber. */
export function Chips({ kind, count }: { kind: "treasure" | "Robby"; count: number }) {
  const gold = kind === "treasure";
  const label = pluralize(count, `${kind} chip`);
  return (
    <span class="chips" role="img" aria-label={label} title={label}>
      <svg viewBox="0 0 100 100" aria-hidden="true">
        <circle cx="50" cy="50" r="48" fill={gold ? "#f0b92d" : "#aeb7c4"} />
        <circle
          cx="50"
          cy="50"
          r="42"
          fill="none"
          stroke={gold ? "#94620a" : "#262c38"}
          stroke-width="8"
          stroke-dasharray={gold ? undefined : "13.2"}
        />
        {gold ? (
          <Shape name="crown" y={51} size={52} fill="#94620a" />
        ) : (
          <path
            fill="#262c38"
            fill-rule="evenodd"
            d="M19 44Q34 30 50 41 66 30 81 44 78 68 58 61L50 56 42 61Q22 68 19 44zM28 48Q35 58 43 50 36 42 28 48zM72 48Q65 58 57 50 64 42 72 48z"
          />
        )}
      </svg>
      {count}
    </span>
  );
}
