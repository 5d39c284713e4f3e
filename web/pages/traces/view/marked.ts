import { html } from "hono/html";
import { parseCaptured } from "../../../../base/captured.ts";
import type { Html } from "../../shell.ts";
import type { Span } from "./members.ts";
import { count } from "./times.ts";

const STRING = String.raw`"[^"\\\n]*(?:\\.[^"\\\n]*)*"`;
const TOKEN = new RegExp(String.raw`${STRING}|\{\s*\}|\[\s*\]|[{}[\],:]|\s+`, "g");
/** A long text is read only at its ends. */
const MAX_READ = 2 ** 20;
const MAX_MARKS = 300;
const MAX_DEPTH = 24;

/** Adds line breaks to JSON, and to the few events of an SSE reply. It does not parse, so no value changes. */
export function indented(body: string): string {
  if (body.length > MAX_READ) return body;
  if (/^\s*[[{]/.test(body)) return indentJson(body);
  const events = body.match(/^data: ?[[{]/gm)?.length ?? 0;
  return events > 2
    ? body
    : body.replace(/^(data: ?)([[{].*)$/gm, (_, name, data) => name + indentJson(data));
}

function indentJson(json: string): string {
  if (parseCaptured(json) === undefined) return json;
  let depth = 0;
  const line = (): string => `\n${"  ".repeat(Math.min(depth, MAX_DEPTH))}`;
  return json.replace(TOKEN, (token) => {
    if (token === "{" || token === "[") return depth++, token + line();
    if (token === "}" || token === "]") return depth--, line() + token;
    return token === "," ? `,${line()}` : token === ":" ? ": " : token.trim();
  });
}

/** The text with its spans marked, in about `room` characters. What is left out is furthest from the marks. */
export function marked(text: string, spans: Span[], room: number): Html {
  const parts: { text: string; isMarked: boolean }[] = [];
  let at = 0;
  for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0] || b[1] - a[1]).slice(0, MAX_MARKS)) {
    if (start < at) continue;
    parts.push({ text: text.slice(at, start), isMarked: false }, {
      text: text.slice(start, end),
      isMarked: true,
    });
    at = end;
  }
  parts.push({ text: text.slice(at), isMarked: false });
  const share = shareOf(parts.map(({ text }) => text.length), room);
  const shown = parts.map(({ text, isMarked }) =>
    isMarked ? html`<mark>${shortened(text, share)}</mark>` : shortened(text, share)
  );
  return html`${shown}`;
}

/** The length to cut the longest parts to, so that all fit. */
function shareOf(lengths: number[], room: number): number {
  for (const [index, length] of lengths.sort((a, b) => a - b).entries()) {
    const share = Math.floor(room / (lengths.length - index));
    if (length > share) return Math.max(share, 80);
    room -= length;
  }
  return Infinity;
}

function shortened(text: string, max: number): Html {
  if (text.length <= max + 100) return html`${text}`;
  const [head, tail] = [text.slice(0, max / 2), text.slice(-max / 2)].map((end) => end.toWellFormed());
  const note = `${count(text.length - max, "character")} left out. The download has them.`;
  return html`${head}<span class="gap">${note}</span>${tail}`;
}
