import { html } from "hono/html";
import { type Axis, scale, ticksOf } from "./axis.ts";
import type { Html } from "./page.ts";

export interface Point {
  x: number;
  y: number;
  /** The ends of an interval on y. */
  low?: number;
  high?: number;
  /** Shown on hover. */
  note?: string;
}

export interface Series {
  label: string;
  points: readonly Point[];
  /** Whether to join the points, in their order. Default: true. */
  line?: boolean;
}

export interface Plot {
  title: string;
  x: Axis;
  y: Axis;
  series: readonly Series[];
  /** Draws a dashed line from corner to corner, under this name in the legend. */
  diagonal?: string;
  /** Moves the series a little apart, so that intervals at the same x do not hide each other. */
  dodge?: boolean;
}

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [480, 320, 58, 462, 12, 272];
/** Each series has a shape as well as a colour. Five shapes and six colours tell 30 series apart. */
const SHAPES = [
  "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0",
  "m-4-4h8v8h-8z",
  "m0-5.5l5.5 9.5h-11z",
  "m0-5.5l5.5 5.5l-5.5 5.5l-5.5-5.5z",
  "m0 5.5l5.5-9.5h-11z",
];
const COLOURS = 6;

/** A figure with its legend. It has no script and no inline style: the page needs `PLOT_CSS`. */
export function plot({ title, x, y, series, diagonal, dodge }: Plot): Html {
  const inset = dodge ? 30 : 0;
  const [across, up] = [scale(x, LEFT + inset, RIGHT - inset), scale(y, BOTTOM, TOP)];
  const step = dodge ? Math.min(9, 48 / series.length) : 0;
  const marks = series.map((one, index) =>
    drawSeries(
      one,
      index,
      (value) => across(value) + Math.round((index - (series.length - 1) / 2) * step),
      up,
    )
  );
  const rows = ticksOf(y, up, 16).map(({ at, text }) =>
    html`
      <path class="grid" d="M${LEFT} ${at}H${RIGHT}" />
      <text class="end" x="${LEFT - 8}" y="${at + 4}">${text}</text>
    `
  );
  const columns = ticksOf(x, across, 32).map(({ at, text }) =>
    html`
      <path class="axis" d="M${at} ${BOTTOM}v5" />
      <text x="${at}" y="${BOTTOM + 19}">${text}</text>
    `
  );
  const keys = series.map(({ label }, index) => key(label, index));
  if (diagonal) keys.push(key(diagonal));
  return html`
    <figure class="plot">
      <figcaption>${title}</figcaption>
      <svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${title}: ${y.label} against ${x.label}">
        ${rows}${columns}
        <path class="axis" d="M${LEFT} ${BOTTOM}H${RIGHT}"/>
        <text class="name" x="${(LEFT + RIGHT) / 2}" y="${HEIGHT - 8}">${x.label}</text>
        <text class="name" transform="translate(12 ${(TOP + BOTTOM) / 2}) rotate(-90)">${y.label}</text>
        ${diagonal
          ? html`
            <path class="guide" d="M${across(x.min)} ${BOTTOM}L${across(x.max)} ${TOP}" />
          `
          : ""}
        ${marks}
      </svg>
      ${keys.length > 1 ? html`<ul class="legend">${keys}</ul>` : ""}
    </figure>
  `;
}

/** One value and its interval, for a row of a table that also gives the figures. `mark` draws an upright line. */
export function intervalBar(
  { value, low, high }: { value: number; low: number; high: number },
  range: { min: number; max: number; mark?: number } = { min: 0, max: 1 },
): Html {
  const place = scale(range, 3, 97);
  const line = (name: string, from: number, to: number, reach = 0): Html =>
    html`
      <line class="${name}" x1="${place(from)}%" x2="${place(to)}%" y1="${9 - reach}" y2="${9 + reach}" />
    `;
  const lines = [line("grid", range.min, range.max), line("span", low, high)];
  if (range.mark !== undefined) lines.push(line("axis", range.mark, range.mark, 9));
  return html`
    <svg class="interval-bar" height="18"
      aria-hidden="true">${lines}<circle cx="${place(value)}%" cy="9" r="4"/></svg>
  `;
}

function drawSeries(
  { label, points, line = true }: Series,
  index: number,
  across: (value: number) => number,
  up: (value: number) => number,
): Html {
  const route = points.map(({ x, y }) => `${across(x)},${up(y)}`).join(" ");
  const marks = points.map(({ x, y, low, high, note }) => {
    const bar = low === undefined || high === undefined ? "" : html`
      <path class="whisker" d="M${across(x) - 3} ${up(low)}h6m-3 0V${up(high)}m-3 0h6" />
    `;
    return html`<g><title>${note ?? label}</title>${bar}${marker(index, across(x), up(y))}</g>`;
  });
  const joined = line
    ? html`
      <polyline points="${route}" />
    `
    : "";
  return html`<g class="series s${index % COLOURS}">${joined}${marks}</g>`;
}

function marker(index: number, x: number, y: number): Html {
  return html`
    <path class="marker" d="M${x} ${y}${SHAPES[index % SHAPES.length]}" />
  `;
}

function key(label: string, index?: number): Html {
  const sample = index === undefined
    ? html`
      <path class="guide" d="M0 7h24" />
    `
    : html`<g class="s${index % COLOURS}"><polyline points="0,7 24,7"/>${marker(index, 12, 7)}</g>`;
  return html`<li><svg width="24" height="14" aria-hidden="true">${sample}</svg>${label}</li>`;
}
