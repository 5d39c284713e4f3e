import { html } from "hono/html";
import type { Html } from "../../shell.ts";
import { isBroken, type TurnRound } from "./rounds.ts";
import { count } from "./times.ts";

/** How a turn's context is measured. */
export interface Measure {
  unit: "character" | "token";
  of(round: TurnRound): number | undefined;
}

const MAX_MARKS = 50;

/** By the request's size, which a refused one has too, unless the provider holds the history. */
export function measureOf(rounds: TurnRound[]): Measure {
  const isHeld = rounds.some(({ step: { exchange } }) => exchange.socket || exchange.round.continues);
  return isHeld && rounds.some(({ tokens }) => tokens)
    ? { unit: "token", of: ({ tokens }) => tokens }
    : { unit: "character", of: ({ size }) => size };
}

/** The size of each round's request, as a chart and in words. Undefined where the capture does not give it. */
export function growth(rounds: TurnRound[], { unit, of }: Measure, path: string): Html | undefined {
  const points = rounds.flatMap((round) => of(round) ? [{ round, value: of(round)! }] : []);
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last) return;
  const peak = points.reduce((most, { value }) => Math.max(most, value), 0);
  const latest = new Map<unknown, number>();
  const changes = points.map(({ round, value }) => {
    const by = value - (latest.get(round.step.loop) ?? value);
    latest.set(round.step.loop, value);
    return { number: round.number, by };
  }).sort((a, b) => a.by - b.by);
  const [fall, rise] = [changes[0]!, changes.at(-1)!];
  const link = (number: number): Html => html`<a href="${path}/rounds/${number}">round ${count(number)}</a>`;
  const counted = rounds.flatMap(({ tokens }) => tokens ?? []);
  const sentences = [
    `The request went from ${count(first.value)} to ${count(last.value, unit)}. `,
    rise.by > 0 && html`
      It grew most in ${link(rise.number)}, by ${count(rise.by)}.
    `,
    fall.by < 0 && html`
      It shrank most in ${link(fall.number)}, by ${count(-fall.by)}.
    `,
    unit !== "token" && counted.length > 1 &&
    `The model counted ${count(counted[0]!, "input token")} at first, and ${count(counted.at(-1)!)} at last.`,
  ];
  const steps = points.map(({ round, value }) =>
    `V${Math.round(1000 - value / peak * 1000)}H${round.number}`
  );
  const line = `M0 ${Math.round(1000 - first.value / peak * 1000)}${steps.join("")}`;
  const marks = rounds.filter(isBroken).slice(-MAX_MARKS).map(({ number }) => `M${number - 0.5} 0V1000`);
  return html`
    <figure class="card stack growth">
      <div>
        <p class="hint">${count(peak, unit)}</p>
        <svg viewBox="0 0 ${rounds.length} 1000" preserveAspectRatio="none" aria-hidden="true">
          <path class="area" d="${line}V1000H0Z" />
          <path class="line" d="${line}" />
          <path class="broken" d="${marks.join("")}" />
        </svg>
        <p class="row spread hint"><span>Round 1</span><span>Round ${count(rounds.length)}</span></p>
      </div>
      <figcaption>${sentences}</figcaption>
    </figure>
  `;
}
