import { holdsLongInteger, withDigits } from "../../../base/exact-json.ts";
import type { JsonObject } from "../../../base/json.ts";
import { withoutDefaults } from "../../../schema/defaults.ts";
import { matches } from "../match.ts";
import type { MockTool } from "../mock.ts";
import type { MovedPaths } from "../record/moved-paths.ts";
import type { Rule } from "./schema.ts";

const plainPatterns = new WeakMap<Rule, JsonObject>();

/** The arguments of one call, in each form that a rule may know them by. */
export class CallArguments {
  /** After coercion and defaults, with the digits of long integers. */
  readonly parsed: JsonObject;
  readonly #forms: JsonObject[];
  /** With the recording's folders for the current ones. Empty where the call names none. */
  readonly #moved: JsonObject[] = [];

  constructor(
    parsed: JsonObject,
    asSent: JsonObject,
    private readonly tool: MockTool,
    private readonly paths?: MovedPaths,
  ) {
    const sent = withDigits(asSent);
    // Parsing copies, and a copy has lost its digits.
    const long = sent === asSent ? [] : Object.entries(sent).filter(([, value]) => holdsLongInteger(value));
    this.parsed = long.length > 0 ? { ...parsed, ...Object.fromEntries(long) } : parsed;
    // A recording holds the arguments as they were sent.
    this.#forms = parsed === asSent ? [sent] : [this.parsed, sent];
    if (paths?.toRecorded.isIn(sent)) this.#moved = this.#forms.map((form) => paths.toRecorded.apply(form));
  }

  fit({ arguments: pattern = {}, exact }: Rule, forms = this.#forms): boolean {
    return forms.some((form) => matches(pattern, form, exact));
  }

  /** The entries whose rules fit, in order. Of the exact ones, only those that fit in the closest way. */
  choose<Entry extends { rule: Rule }>(entries: readonly Entry[]): Entry[] {
    // The moved form is first, since one checkout may lie inside the other.
    const ways = [this.#moved, this.#forms].filter((forms) => forms.length > 0);
    const exact = entries.filter(({ rule }) => rule.exact);
    let closest: Entry[] = [];
    for (const forms of ways) {
      if (closest.length === 0) closest = exact.filter(({ rule }) => this.fit(rule, forms));
    }
    for (const forms of this.tool.recorded ? ways : []) {
      if (closest.length > 0) break;
      const plain = forms.map((form) => this.#plain(form));
      closest = exact.filter(({ rule }) => plain.some((form) => matches(this.#patternOf(rule), form, true)));
    }
    const chosen = new Set(closest);
    return entries.filter((entry) =>
      entry.rule.exact ? chosen.has(entry) : ways.some((forms) => this.fit(entry.rule, forms))
    );
  }

  /** A pattern and the arguments as they were last compared, to say how they differ. */
  beside(rule: Rule): [pattern: JsonObject, args: JsonObject] {
    const args = this.#moved[0] ?? this.parsed;
    return this.tool.recorded && rule.exact
      ? [this.#patternOf(rule), this.#plain(args)]
      : [rule.arguments ?? {}, args];
  }

  /** A rule with the current folders in its answer. A caller that still uses the recorded ones keeps them. */
  relocated(rule: Rule): Rule {
    if (!this.paths || (this.#moved.length === 0 && this.paths.toCurrent.isIn(this.parsed))) return rule;
    return this.paths.toCurrent.apply(rule);
  }

  #patternOf(rule: Rule): JsonObject {
    if (!plainPatterns.has(rule)) plainPatterns.set(rule, this.#plain(rule.arguments ?? {}));
    return plainPatterns.get(rule)!;
  }

  #plain(args: JsonObject): JsonObject {
    return withoutDefaults(args, this.tool.definition.inputSchema);
  }
}
