import { contentIds } from "../content-id.ts";
import type { Located } from "../mock.ts";
import type { Candidate } from "./scenario.ts";
import type { Rule } from "./schema.ts";

export interface RuleEntry extends Candidate {
  rule: Located<Rule>;
}

/** The rules of one tool, in order. */
export interface Page {
  entries: readonly RuleEntry[];
  /** Whether any of them reads or sets the scenario state, or a flag. */
  stateful: boolean;
}

/** Rules by tool, so that a call costs the same however many other tools have rules. */
export function indexRules(rules: readonly Located<Rule>[]): ReadonlyMap<string, Page> {
  const pages = new Map<string, Page>();
  for (const [tool, own] of Map.groupBy(rules, (rule) => rule.tool)) {
    const idOf = contentIds();
    pages.set(tool, {
      entries: own.map((rule) => ({ rule, id: rule.times ? idOf(rule) : "" })),
      stateful: own.some((rule) => rule.state ?? rule.setState ?? rule.requires ?? rule.unless ?? rule.sets),
    });
  }
  return pages;
}
