export interface Axis {
  label: string;
  min: number;
  max: number;
  /** Logarithmic in 1 + value, so that 0 has a place. */
  log?: boolean;
  /** Default: five, evenly spaced. */
  ticks?: readonly number[];
  format?: (value: number) => string;
}

/** An axis from 0% to 100%. */
export function percentAxis(label: string): Axis {
  return { label, min: 0, max: 1, format: (value) => `${Math.round(value * 100)}%` };
}

/** Maps the axis onto the coordinates `from` to `to`. A value outside it lands on its end. */
export function scale(
  { min, max, log }: Omit<Axis, "label">,
  from: number,
  to: number,
): (value: number) => number {
  const warp = log ? Math.log1p : (value: number): number => value;
  const span = warp(max) - warp(min);
  return (value) => {
    const share = span > 0 ? (warp(Math.min(max, Math.max(min, value))) - warp(min)) / span : 0.5;
    return Math.round((from + share * (to - from)) * 10) / 10;
  };
}

/** The ticks whose labels stay `gap` apart. */
export function ticksOf(
  axis: Axis,
  place: (value: number) => number,
  gap: number,
): { at: number; text: string }[] {
  const { min, max, format = (value) => String(Number(value.toPrecision(6))) } = axis;
  const ticks: { at: number; text: string }[] = [];
  for (const value of axis.ticks ?? [0, 1, 2, 3, 4].map((step) => min + (max - min) * step / 4)) {
    const at = place(value);
    if (ticks.every((tick) => Math.abs(tick.at - at) >= gap)) ticks.push({ at, text: format(value) });
  }
  return ticks;
}
