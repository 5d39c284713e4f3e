import { asArray, type JsonObject, spelled } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import { type Mention, mentionsIn, NAMING, withoutQuotes } from "./mentions.ts";
import type { RankedTool } from "./rank.ts";
import { accepts, isNumeric, sample } from "../../schema/sample.ts";
import { fit, type Slot, slotsOf, valueFor } from "./slots.ts";
import { terms } from "./words.ts";

export type Values = Map<Slot, unknown>;

/** What a text says about the arguments of one tool. */
export interface Reading {
  /** One entry for each call: "Yokohama and Matsudo" makes two. */
  calls: Values[];
  /** The required parameters that the text says nothing about. */
  missing: Slot[];
  /** The values in the text that no parameter took. */
  spare: Mention[];
}

const MAX_MENTIONS = 100;
const MAX_CALLS = 16;

export function read(entry: RankedTool, text: string): Reading {
  const slots = slotsOf(entry.tool.parameters);
  const vocabulary = new Set([...entry.name, ...entry.description, ...slots.flatMap((slot) => slot.name)]);
  const mentions = splitRepository(mentionsIn(text, (term) => vocabulary.has(term)), slots).slice(
    0,
    MAX_MENTIONS,
  );
  const values = spokenChoices(slots, text, entry.name);
  const chosen = new Set([...values.values()].flat().map((value) => spelled(value).toLowerCase()));
  const spare = new Set(mentions.filter((mention) => !chosen.has(mention.text.toLowerCase())));
  const taken = assign(slots.slice(0, MAX_MENTIONS).filter((slot) => !values.has(slot)), spare);

  let calls = [values];
  for (const [slot, mention] of taken) {
    const others = (mention.list ?? []).filter((other) =>
      valueFor(slot, other) !== undefined && spare.delete(other)
    );
    const whole = slot.role === "text" && others.length === 0 ? widen(mention, spare, text) : mention;
    const found = [whole, ...others].map((member) => valueFor(slot, member) ?? valueFor(slot, mention));
    const choices = slot.schema.type === "array" ? [found] : found;
    calls = calls.flatMap((call) => choices.map((value) => new Map(call).set(slot, value))).slice(
      0,
      MAX_CALLS,
    );
  }
  return { calls, missing: slots.filter((slot) => slot.required && !calls[0]!.has(slot)), spare: [...spare] };
}

/** The arguments of a call. Required parameters that have no value yet get a valid guess. */
export function toArguments({ tool }: RankedTool, values: Values, missing: Slot[], text: string): JsonObject {
  const all = [...values].map((
    [slot, value],
  ): [Slot, unknown] => [slot, fitLength(slot, value, tool.parameters)]);
  for (const slot of missing) if (!values.has(slot)) all.push([slot, guess(slot, tool.parameters, text)]);
  all.sort(([a], [b]) => a.position - b.position);
  // Without a prototype, a parameter named __proto__ is a parameter like any other.
  const root: JsonObject = Object.create(null);
  for (const [{ path, key }, value] of all) {
    const parent = path.slice(0, -1).reduce(
      (held, name) => (held[name] ??= Object.create(null)) as JsonObject,
      root,
    );
    parent[key] = value;
  }
  return JSON.parse(JSON.stringify(root));
}

/** The best pairs first. Among equals, parameters take values in the order of the text. */
function assign(slots: Slot[], spare: Set<Mention>): Map<Slot, Mention> {
  const pairs = slots.flatMap((slot) =>
    [...spare].map((mention) => ({ slot, mention, fit: fit(slot, mention) }))
  );
  const taken = new Map<Slot, Mention>();
  for (const { slot, mention } of pairs.filter((pair) => pair.fit > 0).sort((a, b) => b.fit - a.fit)) {
    if (!taken.has(slot) && spare.delete(mention)) taken.set(slot, mention);
  }
  return new Map([...taken].sort(([a], [b]) => a.position - b.position));
}

/** Enum members and switches that the text names. */
function spokenChoices(slots: Slot[], text: string, toolName: Set<string>): Values {
  const spoken = ` ${terms(text).join(" ")} `;
  const says = (words: string[]): boolean => words.length > 0 && spoken.includes(` ${words.join(" ")} `);
  const values: Values = new Map();
  const used = new Set<unknown>();
  for (const slot of slots) {
    if (text.includes(`${slot.key}=`) && !slot.element.enum) continue;
    if (slot.schema.type === "boolean") {
      const name = slot.name.filter((term) => !["includ", "get", "enabl"].includes(term));
      if (says(name)) values.set(slot, !isDenied(name[0]!, text));
    }
    const position = (value: unknown): number => spoken.indexOf(` ${terms(spelled(value)).join(" ")} `);
    const named = asArray(slot.element.enum)
      .filter((value) => typeof value === "string" && !used.has(value) && says(terms(value)))
      .filter((value) => slot.required || !new Set(terms(spelled(value))).isSubsetOf(toolName))
      .sort((a, b) => position(a) - position(b) || spelled(b).length - spelled(a).length);
    if (named.length === 0) continue;
    values.set(slot, slot.schema.type === "array" ? named : named[0]);
    used.add(named[0]);
  }
  return values;
}

function isDenied(term: string, text: string): boolean {
  const denials = withoutQuotes(text).match(
    /\b(?:no|not|without|except|excluding|don't)(?: \w+){1,3}|\w+: false/gi,
  );
  return denials?.some((denial) => terms(denial).includes(term)) ?? false;
}

/** A query is the whole of "best pizza in New York", though that is two mentions. */
function widen(mention: Mention, spare: Set<Mention>, text: string): Mention {
  if (!["phrase", "number"].includes(mention.kind) || NAMING.test(mention.before)) return mention;
  let { end } = mention;
  for (const next of spare) {
    if (next.start < end) continue;
    if (next.kind === "quoted" || !/^[\w +*/^()-]{1,16}$/.test(text.slice(end, next.start))) break;
    end = next.end;
    spare.delete(next);
  }
  return { ...mention, kind: "phrase", text: text.slice(mention.start, end) };
}

/** Code hosts write two parameters as one word, "owner/repo". */
function splitRepository(mentions: Mention[], slots: Slot[]): Mention[] {
  const keys = [/^owner$/, /^repo(sitory)?$/].map((key) => slots.find((slot) => key.test(slot.key))?.key);
  const both = mentions.find(({ kind, text }) => kind === "path" && /^[\w-]+\/[^/]+$/.test(text));
  if (!both || keys.includes(undefined)) return mentions;
  const parts = both.text.split("/").map((text, index) => ({ ...both, text, before: `${keys[index]}=` }));
  return mentions.flatMap((mention) => mention === both ? parts : mention);
}

function fitLength({ schema }: Slot, value: unknown, root: unknown): unknown {
  if (!Array.isArray(value)) return value;
  const kept = [...new Set(value)].slice(
    0,
    typeof schema.maxItems === "number" ? schema.maxItems : undefined,
  );
  return [...kept, ...asArray(sample(schema, root, "example")).slice(kept.length)];
}

function guess({ schema, role, description }: Slot, root: unknown, text: string): unknown {
  // Strict mode requires every parameter, and marks the optional ones as nullable.
  if (schema.nullable && (!schema.enum || asArray(schema.enum).includes(null))) return null;
  const example = /["']([^"'\s][^"']*)["'][^"']{0,3}$/.exec(description.slice(-200))?.[1];
  const year = isNumeric(schema) ? 2025 : "2025";
  const guesses = [schema.default, role === "year" ? year : undefined, role === "text" ? text : example];
  return guesses.find((value) => value !== undefined && accepts(schema, value)) ??
    sample(schema, root, role === "text" ? clip(text, 200) : "example");
}
