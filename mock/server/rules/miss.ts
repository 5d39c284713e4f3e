import { distance } from "fastest-levenshtein";
import { tryParse } from "../../../base/json.ts";
import { plural, quote } from "../../../base/text.ts";
import { describeDifference, type Difference, differences } from "../match.ts";
import type { Values } from "./placeholders.ts";
import type { Taken } from "./scenario.ts";
import type { Located } from "../mock.ts";
import type { CallArguments } from "./fit.ts";
import type { Rule } from "./schema.ts";
import type { RuleEntry } from "./book.ts";

const MAX_REASONS_SHOWN = 5;

/** Says that no rule matched, and what kept the nearest one from it. */
export function explainMiss(
  entries: readonly RuleEntry[],
  given: CallArguments,
  values: Values,
  taken: Taken,
  all: readonly Located<Rule>[],
): string {
  const setters = new Map(all.toReversed().map((rule) => [rule.sets, rule]));
  const setterOf = (flag: string): string => {
    const rule = setters.get(flag);
    return rule ? `the call of ${rule.tool} at ${rule.source}` : `the flag ${quote(flag)}`;
  };
  const nearest = entries.map((entry) => measure(entry, given, values, taken, setterOf))
    // Of several rules that are used up, the last one is what the caller got before.
    .reduce((best, next) => next.gap < best.gap || (next.gap === best.gap && next.spent) ? next : best);
  const { reasons, source } = nearest;
  const more = reasons.length - MAX_REASONS_SHOWN;
  return `No rule matches this call of ${values.tool}. The nearest is at ${source}: ` +
    `${reasons.slice(0, MAX_REASONS_SHOWN).join("; ")}${more > 0 ? `; and ${more} more` : ""}.`;
}

function measure(
  { rule, id }: RuleEntry,
  given: CallArguments,
  { call, state }: Values,
  { used, flags }: Taken,
  setterOf: (flag: string) => string,
): { source: string; reasons: string[]; gap: number; spent: boolean } {
  const uses = used[id] ?? 0;
  const found = differences(...given.beside(rule), rule.exact);
  const spent = uses >= (rule.times ?? Infinity);
  const others = [
    (rule.state ?? state) !== state && `state: expected ${quote(rule.state)}, got ${quote(state)}`,
    (rule.call ?? call) !== call && `call: expected number ${rule.call}, got number ${call}`,
    ...(rule.requires ?? []).map((flag) => !flags.includes(flag) && `it needs ${setterOf(flag)} first`),
    ...(rule.unless ?? []).map((flag) => flags.includes(flag) && `it holds only before ${setterOf(flag)}`),
    spent && `it is used up after ${plural(uses, "call")}`,
  ].filter((reason) => reason !== false);
  // A rule for these very arguments, at the wrong moment, is nearer than one for other arguments.
  const gap = found.reduce(
    (sum, difference) => sum + 1 + unlikeness(difference),
    others.length / (others.length + 3),
  );
  const reasons = [
    ...found.map((difference) => describeDifference(difference) + pathHint(difference)),
    ...others,
  ];
  return { source: rule.source, reasons, gap, spent };
}

/** For two absolute paths that end alike. */
function pathHint({ wanted, got }: Difference): string {
  const recorded = tryParse(wanted);
  if (typeof recorded !== "string" || typeof got !== "string" || recorded[0] !== "/" || got[0] !== "/") {
    return "";
  }
  const [was, now] = [recorded.split("/"), got.split("/")];
  if (was.at(-1) !== now.at(-1)) return "";
  while (was.length > 2 && now.length > 2 && was.at(-1) === now.at(-1)) {
    [was, now].forEach((parts) => parts.pop());
  }
  return ` (if that folder has moved, add paths: {${quote(was.join("/"))}: ${quote(now.join("/"), 200)}})`;
}

/** From 0 to 1, so that a typing error is nearer than another word. */
function unlikeness({ wanted, got }: Difference): number {
  if (got === undefined) return 1;
  const text = typeof got === "object" ? "{}" : quote(typeof got === "string" ? got.slice(0, 80) : got);
  return distance(wanted, text) / Math.max(wanted.length, text.length);
}
