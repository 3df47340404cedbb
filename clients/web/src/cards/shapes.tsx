// Each is about 100 across, around the origin.
const OUTLINES = {
  heart: "M0 46C-18 22-47 4-47-20A24.5 24.5 0 0 1 0-27 24.5 24.5 0 0 1 47-20C47 4 18 22 0 46z",
  diamond: "M0-50Q17-22 39 0 17 22 0 50-17 22-39 0-17-22 0-50z",
  spade:
    "M0-50C16-26 44-12 44 10A21 21 0 0 1 5 21Q7 40 18 48H-18Q-7 40-5 21A21 21 0 0 1-44 10C-44-12-16-26 0-50z",
  club: "M-13-9A22 22 0 1 1 13-9 22 22 0 1 1 5 19Q7 40 18 48H-18Q-7 40-5 19A22 22 0 1 1-13-9z",
  star: "M0-48L13-15 49-13 21 10 30 45 0 25-30 45-21 10-49-13-13-15z",
  circle: "M0-45A45 45 0 1 1 0 45 45 45 0 1 1 0-45z",
  square: "M-34-41H34Q41-41 41-34V34Q41 41 34 41H-34Q-41 41-41 34V-34Q-41-41-34-41z",
  triangle: "M-5-51Q0-58 5-51L51 30Q54 38 46 38H-46Q-54 38-51 30z",
  drop: "M0-56C14-34 39-14 39 10A39 39 0 0 1-39 10C-39-14-14-34 0-56z",
  crown: "M-40 30L-48-24-22 0 0-38 22 0 48-24 40 30z",
  acorn:
    "M-4-52H6L4-38C26-37 40-26 40-10H-40C-40-26-26-37-4-38zM-32-3H32C32 24 20 40 5 46L0 53-5 46C-20 40-32 24-32-3z",
};

export type ShapeName = keyof typeof OUTLINES;

interface ShapeProps {
  name: ShapeName;
  x?: number;
  y?: number;
  size: number;
  turn?: number;
  fill?: string;
}

export function Shape({ name, x = 50, y = 70, size, turn = 0, fill }: ShapeProps) {
  const transform = `translate(${x} ${y}) rotate(${turn}) scale(${size / 100})`;
  return <path d={OUTLINES[name]} transform={transform} fill={fill} />;
}

/** A shape among words. */
export function Icon({ name, fill }: { name: ShapeName; fill: string }) {
  return (
    <svg class="icon" viewBox="-56 -56 112 112" aria-hidden="true">
      <path d={OUTLINES[name]} fill={fill} />
    </svg>
  );
}
