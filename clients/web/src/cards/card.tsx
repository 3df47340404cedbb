import type { ComponentChildren } from "preact";

/** One side of a card, drawn 100 wide and 140 high. Cards with one name are interchangeable. */
export interface Face {
  name: string;
  art: ComponentChildren;
}

/** With no face, it shows its back. */
export function Card({ face }: { face?: Face }) {
  return (
    <svg
      class="card"
      viewBox="0 0 100 140"
      preserveAspectRatio="xMidYMin slice"
      role="img"
      aria-label={face?.name}
      aria-hidden={!face}
    >
      <rect x="0.5" y="0.5" width="99" height="139" rx="8" fill="#fdf9ef" stroke="#b9b09c" />
      {face ? face.art : <use href="#card-back" />}
    </svg>
  );
}

/** What is drawn once and used by every card. */
export function SharedArt() {
  return (
    <svg class="visually-hidden" aria-hidden="true">
      <defs>
        <pattern id="lattice" x="2" y="6" width="12" height="16" patternUnits="userSpaceOnUse">
          <rect width="12" height="16" fill="#85252f" />
          <path d="M6 0l6 8-6 8-6-8z" fill="none" stroke="#c9776a" stroke-width="0.8" />
          <circle cx="6" cy="8" r="1.2" fill="#e3b866" />
        </pattern>
        <g id="card-back">
          <rect x="6" y="6" width="88" height="128" rx="4" fill="url(#lattice)" />
          <g fill="none" stroke="#e3b866" stroke-width="1.5">
            <rect x="10" y="10" width="80" height="120" rx="2" />
            <ellipse cx="50" cy="70" rx="21" ry="27" fill="#641922" />
          </g>
          <path d="M38 83V66a12 13 0 0 1 24 0v17h-6V67a6 7 0 0 0-12 0v16z" fill="#e3b866" />
        </g>
      </defs>
    </svg>
  );
}

/** Its children, and the same again upside down, so that a card reads from either end. */
export function BothEnds({ children }: { children: () => ComponentChildren }) {
  return (
    <>
      {children()}
      <g transform="rotate(180 50 70)">{children()}</g>
    </>
  );
}

interface CardTextProps {
  x?: number;
  y: number;
  size: number;
  fill?: string;
  children: string | number;
}

export function CardText({ x = 50, y, size, fill, children }: CardTextProps) {
  return (
    <text class="card-text" x={x} y={y} font-size={size} fill={fill}>
      {children}
    </text>
  );
}

/** The number in a card's corner. */
export function CornerIndex({ children }: { children: string | number }) {
  const wide = String(children).length > 1;
  return (
    <text class="card-text" x="15" y="26" font-size="24" {...(wide && SQUEEZED)}>
      {children}
    </text>
  );
}

const SQUEEZED = { textLength: 21, lengthAdjust: "spacingAndGlyphs" };

/** Cards that overlap from left to right. */
export function Spread({ faces }: { faces: readonly (Face | undefined)[] }) {
  return (
    <span class="spread">
      {faces.map((face, index) => (
        <Card key={`${index} ${face?.name}`} face={face} />
      ))}
    </span>
  );
}
