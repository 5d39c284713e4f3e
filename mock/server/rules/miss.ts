import { distance } from "fastest-levenshtein";
import { plural, quote } from "../../../base/text.ts";
import { describeDifference, type Difference, differences } from "../match.ts";
import type { Values } from "./placeholders.ts";
import type { Taken } from "./scenario.ts";
import type { RuleEntry } from "./book.ts";

const MAX_REASONS_SHOWN = 5;

/** Says that no rule matched, and what kept the nearest one from it. */
export function explainMiss(entries: readonly RuleEntry[], values: Values, { used }: Taken): string {
  const nearest = entries.map((entry) => measure(entry, values, used[entry.id] ?? 0))
    // Of several rules that are used up, the last one is what the caller got before.
    .reduce((best, next) => next.gap < best.gap || (next.gap === best.gap && next.spent) ? next : best);
  const { reasons, source } = nearest;
  const more = reasons.length - MAX_REASONS_SHOWN;
  return `No rule matches this call of ${values.tool}. The nearest is at ${source}: ` +
    `${reasons.slice(0, MAX_REASONS_SHOWN).join("; ")}${more > 0 ? `; and ${more} more` : ""}.`;
}

function measure(
  { rule }: RuleEntry,
  { arguments: args, call, state }: Values,
  uses: number,
): { source: string; reasons: string[]; gap: number; spent: boolean } {
  const found = differences(rule.arguments ?? {}, args, rule.exact);
  const spent = uses >= (rule.times ?? Infinity);
  const others = [
    (rule.state ?? state) !== state && `state: expected ${quote(rule.state)}, got ${quote(state)}`,
    (rule.call ?? call) !== call && `call: expected number ${rule.call}, got number ${call}`,
    spent && `it is used up after ${plural(uses, "call")}`,
  ].filter((reason) => reason !== false);
  // A rule for these very arguments, at the wrong moment, is nearer than one for other arguments.
  const gap = found.reduce((sum, difference) => sum + 1 + unlikeness(difference), others.length / 4);
  const reasons = [...found.map((difference) => describeDifference(difference)), ...others];
  return { source: rule.source, reasons, gap, spent };
}

/** From 0 to 1, so that a typing error is nearer than another word. */
function unlikeness({ wanted, got }: Difference): number {
  if (got === undefined) return 1;
  const text = typeof got === "object" ? "{}" : quote(typeof got === "string" ? got.slice(0, 80) : got);
  return distance(wanted, text) / Math.max(wanted.length, text.length);
}
