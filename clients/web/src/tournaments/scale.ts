/** How a tournament's ratings are written: in Elo, or in its game's points. */

import type * as v1 from "cardhall-client/v1";

export interface Scale {
  points: v1.TournamentSettings_Points | undefined;
  /** The smallest difference that is shown. */
  grain: number;
  /** With its sign, unless it is a score that a table reached together. */
  rating(value?: number): string;
  /** A mean of the game's points. */
  mean(value?: number): string;
  size(value: number): string;
  /** Whether ratings are scores, and not leads over some bot or over the field. */
  isScore: boolean;
}

/** It shows as many decimals as the command and its reports do. */
export function scaleOf({ settings }: v1.Tournament): Scale {
  const points = settings?.points;
  const digits = points ? Math.max(1, 4 - `${points.most - points.least}`.length) : 0;
  const size = (value: number) => (Number(value.toFixed(digits)) || 0).toFixed(digits);
  const signed = (value = 0) => `${Number(size(value)) > 0 ? "+" : ""}${size(value)}`;
  const format =
    (isPlain: boolean) =>
    (value = 0) =>
      (isPlain ? size(value) : signed(value)).replace("-", "−");
  const isScore = Boolean(points?.together) && settings?.format.case !== "ladder";
  const mean = format(Boolean(points?.together));
  return { points, grain: 10 ** -digits, rating: format(isScore), mean, size, isScore };
}
