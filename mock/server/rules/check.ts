import { asObject, isObject, type JsonObject, valueAt } from "../../../base/json.ts";
import { didYouMean, quote } from "../../../base/text.ts";
import type { Path } from "../match.ts";
import { pathOf, placeholdersIn } from "./placeholders.ts";
import { START } from "./scenario.ts";
import { type Rule, TEMPLATES } from "./schema.ts";
import { disagreementIn, textMirrorsStructure } from "./twin-answers.ts";

export interface Doubt {
  /** The rule's position, then the path inside it. */
  path: [number, ...Path];
  message: string;
}

/** What is suspect about rules beside their tools' input schemas, each other, and `others` that set states. */
export function* checkRules(
  rules: readonly Rule[],
  schemas: ReadonlyMap<string, unknown>,
  others: readonly Rule[] = [],
): Generator<Doubt> {
  const states = new Set([START, ...[...rules, ...others].flatMap((rule) => rule.setState ?? [])]);
  const flags = new Set([...rules, ...others].flatMap((rule) => rule.sets ?? []));
  const mirroring = new Set(
    rules.flatMap(({ tool, result }) => result && textMirrorsStructure(result) ? [tool] : []),
  );
  const answersAll = new Set<string>();
  for (const [i, rule] of rules.entries()) {
    if (rule.state !== undefined && !states.has(rule.state)) {
      const hint = didYouMean(rule.state, states) || " Only PUT /_lab/state can reach it.";
      yield { path: [i, "state"], message: `no rule sets the state ${quote(rule.state)}.${hint}` };
    }
    for (const key of ["requires", "unless"] as const) {
      for (const flag of rule[key]?.filter((flag) => !flags.has(flag)) ?? []) {
        yield { path: [i, key], message: `no rule sets the flag ${quote(flag)}.${didYouMean(flag, flags)}` };
      }
    }
    const disagreement = rule.result && disagreementIn(rule.result, mirroring.has(rule.tool));
    if (disagreement) {
      const message = `the text and the structuredContent of this result disagree (${disagreement}). ` +
        "A client may pass on either, so edit both.";
      yield { path: [i, "result"], message };
    }
    if (answersAll.has(rule.tool)) {
      const message = `an earlier rule answers every call of ${quote(rule.tool)}. Move this one above it.`;
      yield { path: [i], message };
    }
    if (isUnconditional(rule)) answersAll.add(rule.tool);
    const schema = asObject(schemas.get(rule.tool));
    for (const [path, name] of undeclaredArguments(rule, schema)) {
      const hint = didYouMean(name, Object.keys(asObject(schema.properties)));
      const message = `the tool ${quote(rule.tool)} declares no argument ${quote(name)}.${hint}`;
      yield { path: [i, ...path], message };
    }
    for (const [name, value] of unquotedArguments(rule, schema)) {
      const message = `the argument ${quote(name)} is text, so ${value} never matches. Put it in quotes.`;
      yield { path: [i, "arguments", name], message };
    }
  }
}

function isUnconditional(
  { arguments: pattern = {}, exact, call, times, state, requires, unless }: Rule,
): boolean {
  return Object.keys(pattern).length === 0 && !exact && !call && !times && !(state ?? requires ?? unless);
}

/** YAML reads a code such as 14109 as a number. */
function unquotedArguments(
  { arguments: pattern = {}, exact }: Rule,
  schema: JsonObject,
): [string, unknown][] {
  return Object.entries(exact ? {} : pattern).filter(([name, value]) =>
    ["number", "boolean"].includes(typeof value) && valueAt(schema, ["properties", name, "type"]) === "string"
  );
}

/** With these, a schema may declare arguments outside `properties`. */
const OPEN_KEYWORDS = [
  "additionalProperties",
  "patternProperties",
  "$ref",
  "allOf",
  "anyOf",
  "oneOf",
  "then",
];

function* undeclaredArguments(rule: Rule, schema: JsonObject): Generator<[Path, string]> {
  const { properties } = schema;
  if (!isObject(properties) || OPEN_KEYWORDS.some((keyword) => schema[keyword])) return;
  // An exact rule is a recording of what a client really sent.
  for (const name of Object.keys(rule.exact ? {} : rule.arguments ?? {})) {
    if (!name.startsWith("$") && !Object.hasOwn(properties, name)) yield [["arguments", name], name];
  }
  for (const { path, name } of TEMPLATES.flatMap((key) => [...placeholdersIn(rule[key], [key])])) {
    const [root, argument] = pathOf(name);
    if (root === "arguments" && argument && !Object.hasOwn(properties, argument)) yield [path, argument];
  }
}
