// No credential reaches from one item of a JSON list into the next, so each message and tool is searched once, alone.
import { MIN_ECHO_LENGTH, withoutEchoes } from "../base/credentials.ts";
import { gap, type Itemized, type ListItem } from "../base/list-items.ts";
import type { Redacted } from "./redact.ts";
import { redactJson } from "./secret-spans.ts";

interface CleanItem {
  text: string;
  /** As it stands in a row's line. */
  escaped: string;
  /** Those characters in UTF-8, once a log has asked for them. */
  bytes?: Uint8Array;
}

const cleanItems = new WeakMap<ListItem, CleanItem>();
const encoder = new TextEncoder();

/** Completes a row that was redacted with the outline of `body` as its request. `secrets` are those of its headers and URL. */
export function withCleanItems(
  { line, row }: Redacted,
  body: string,
  { outline, runs }: Itemized,
  secrets: string[],
): Redacted {
  const echoed = secrets.filter((secret) => secret.length >= MIN_ECHO_LENGTH && body.includes(secret));
  const clean = runs.map((run) => run.map((item) => cleanItem(item, echoed)));
  const cleanOutline = row.request!.body!;
  if (
    cleanOutline !== outline || runs.some((run, n) => run.some(({ text }, i) => text !== clean[n]![i]!.text))
  ) {
    body = filled(cleanOutline, clean, gap).map((part) => part.text).join("");
  }
  const parts = filled(line, clean, (run) => escaped(gap(run)));
  return {
    line: parts.map((part) => part.escaped).join(""),
    row: { ...row, request: { ...row.request, body } },
    bytes: () => parts.map((part) => part.bytes ??= encoder.encode(part.escaped)),
  };
}

function cleanItem(item: ListItem, secrets: string[]): CleanItem {
  // The next request may have other credentials.
  if (secrets.some((secret) => item.text.includes(secret))) return redactItem(item.text, secrets);
  let clean = cleanItems.get(item);
  if (!clean) cleanItems.set(item, clean = redactItem(item.text, []));
  return clean;
}

function redactItem(text: string, secrets: string[]): CleanItem {
  const plain = escaped(text);
  const clean = redactJson(withoutEchoes(plain, secrets));
  return { text: clean === plain ? text : JSON.parse(`"${clean}"`), escaped: clean, bytes: undefined };
}

/** The stretches of an outline, with each run of items in place of its gap. */
function filled(outline: string, runs: CleanItem[][], gapOf: (run: number) => string): CleanItem[] {
  const asIs = (text: string): CleanItem => ({ text, escaped: text, bytes: undefined });
  const parts: CleanItem[] = [];
  let copied = 0;
  for (const [n, run] of runs.entries()) {
    const mark = gapOf(n);
    const at = outline.indexOf(mark, copied);
    parts.push(asIs(outline.slice(copied, at)), ...run);
    copied = at + mark.length;
  }
  parts.push(asIs(outline.slice(copied)));
  return parts;
}

function escaped(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}
