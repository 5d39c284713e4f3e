import { distance } from "fastest-levenshtein";

export function clip(text: string, max: number): string {
  return text.length <= max ? text : `${text.slice(0, max - 1).toWellFormed()}…`;
}

/** A value as short JSON, for quoting in a message. */
export function quote(value: unknown, max = 80): string {
  return clip(JSON.stringify(value) ?? String(value), max);
}

// deno-lint-ignore no-control-regex
const CONTROLS = /[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** Other people's text, made safe for a terminal. Newlines and tabs stay. */
export function printable(text: string): string {
  return text.replaceAll("\r\n", "\n")
    .replace(CONTROLS, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Other people's text, made safe for one line of a terminal. */
export function oneLine(text: string, max: number): string {
  return printable(clip(text, max).replace(/\s+/g, " "));
}

/** A bare % is common in what people write, and means itself. */
export function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function formatBytes(bytes: number): string {
  if (bytes >= 2 ** 20) return `${Number((bytes / 2 ** 20).toFixed(1))} MiB`;
  return bytes >= 1024 ? `${Number((bytes / 1024).toFixed(1))} KiB` : plural(bytes, "byte");
}

/** The candidates closest to a name, best first. One that holds the name, or is held by it, counts as close. */
export function nearest(name: string, candidates: Iterable<string>, count = 3): string[] {
  const wanted = name.slice(0, 128).toLowerCase();
  return Array.from(candidates, (candidate) => {
    const other = candidate.slice(0, 128).toLowerCase();
    const nested = wanted.includes(other) || other.includes(wanted);
    return { candidate, score: distance(wanted, other) / (nested ? 10 : 1) };
  }).sort((a, b) => a.score - b.score).slice(0, count).map((entry) => entry.candidate);
}

/** ` Did you mean "x"?`, or nothing where no candidate is close. */
export function didYouMean(name: string, candidates: Iterable<string>): string {
  const [best] = nearest(name, candidates, 1);
  if (best === undefined) return "";
  const [a, b] = [name.slice(0, 128).toLowerCase(), best.toLowerCase()];
  const close = a.includes(b) || b.includes(a) || distance(a, b) <= Math.max(2, a.length / 3);
  return close ? ` Did you mean ${quote(best)}?` : "";
}
