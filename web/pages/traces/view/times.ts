import { html } from "hono/html";
import type { Html } from "../../shell.ts";

/** Empty where the source gave no time. */
export function duration(ms: number | null | undefined): string {
  if (ms === null || ms === undefined || !Number.isFinite(ms)) return "";
  const size = Math.abs(ms);
  const text = size < 9.95
    ? `${size.toFixed(1)} ms`
    : size < 999.5
    ? `${Math.round(size)} ms`
    : size < 100_000
    ? `${(size / 1000).toFixed(size < 10_000 ? 2 : 1)} s`
    : size < 7_200_000
    ? `${Math.round(size / 60_000)} min`
    : `${Math.round(size / 3_600_000)} h`;
  return ms < 0 ? `−${text}` : text;
}

/** In UTC, until the page's script puts it in the reader's zone. */
export function moment(at: string | null): Html | undefined {
  if (!at) return;
  return html`<time datetime="${at.slice(0, 23)}Z">${at.slice(0, 10)} ${at.slice(11, 19)} UTC</time>`;
}

export function count(number: number, noun?: string): string {
  const digits = String(number).replace(/\B(?=(\d{3})+$)/g, ",");
  return noun ? `${digits} ${noun}${number === 1 ? "" : "s"}` : digits;
}
