import { isDeepStrictEqual } from "node:util";
import { spelled } from "../../base/json.ts";
import type { JsonObject } from "../../base/json.ts";
import type { Round } from "../../wires/round.ts";
import { read, type Reading, toArguments, type Values } from "./fill.ts";
import { mentionsIn } from "./mentions.ts";
import { type RankedTool, Ranking } from "./rank.ts";
import { accepts } from "../../schema/sample.ts";
import type { Slot } from "./slots.ts";
import { type ChatState, isFailure, recordsOf, type Result } from "./turn.ts";
import { isLookup, type Wish, wishesIn } from "./wishes.ts";
import { romanized, terms } from "./words.ts";

export interface Call {
  name: string;
  namespace?: string;
  arguments: JsonObject;
}

const MAX_CALLS_A_TURN = 32;

/**
 * The calls to make now. The model keeps no state: it works out all the calls that the prompt needs, and leaves out
 * as many of each tool as the history shows. So no result, however broken, can make it call for ever.
 */
export function nextCalls({ tools, toolChoice }: Round, turn: ChatState): Call[] {
  if (toolChoice === "none" || tools.length === 0) return [];
  const forced = toolChoice !== "auto";
  const ranking = new Ranking(
    typeof toolChoice === "object" ? tools.filter(({ name }) => name === toolChoice.name) : tools,
  );
  const wishes = wishesOf(turn, ranking);
  const fallback = ranking.rank(turn.prompt)[0]?.entry ?? ranking.entries[0];
  if (wishes.length === 0 && forced && fallback) wishes.push({ entry: fallback, text: turn.prompt });

  const needed = wishes.flatMap((wish) => callsFor(wish, ranking, turn))
    .filter((call, index, all) => all.findIndex((other) => isDeepStrictEqual(call, other)) === index)
    .slice(0, MAX_CALLS_A_TURN);
  const made = turn.results.map((result) => result.tool);
  const stuck = turn.results.some((result) =>
    isFailure(result) || !tools.some(({ name }) => name === result.tool)
  );
  const left = stuck ? [] : needed.filter(({ name }) => !takeOne(made, name));
  return left.length === 0 && forced ? needed.slice(-1) : left;
}

function takeOne(names: string[], name: string): boolean {
  const at = names.indexOf(name);
  if (at !== -1) names.splice(at, 1);
  return at !== -1;
}

/** "And Matsudo?" asks again for what the prompt before asked, about something else. */
function wishesOf({ prompt, earlierPrompts }: ChatState, ranking: Ranking): Wish[] {
  const elliptic = /^(?:and|now|also|same|(?:what|how) about)\b|は[?？]$/i.test(prompt) &&
    !ranking.rank(prompt)[0]?.inName.length &&
    mentionsIn(prompt, () => false).some(({ kind }) => kind !== "phrase");
  for (const earlier of elliptic ? earlierPrompts : []) {
    const wishes = wishesIn(earlier, ranking);
    if (wishes.length > 0) return wishes.map(({ entry }) => ({ entry, text: prompt }));
  }
  return wishesIn(prompt, ranking);
}

function callsFor({ entry, text }: Wish, ranking: Ranking, turn: ChatState): Call[] {
  const reading = readInContext(entry, text, turn.prompt);
  const { missing } = reading;
  const callWith = (records: JsonObject[]): Call[] =>
    reading.calls.map((values) => ({
      name: entry.tool.name,
      arguments: toArguments(entry, withRecalled(values, missing, records, turn), missing, text),
    }));

  const id = missing.find((slot) => slot.role === "id");
  const subjects = reading.spare.filter(({ kind }) => kind !== "number");
  const finder = id && subjects.length > 0 ? finderOf(id, entry, ranking) : undefined;
  const lookups = finder ? lookupsFor(finder, entry, [text, turn.prompt]) : [];
  const remembered = turn.earlier.slice(0, 20).flatMap(recordsOf);
  // Lower-case leftovers such as "nearby" name nothing new where the chat has a subject already.
  const sameSubject = subjects.every(({ kind }) => kind === "phrase") && id &&
    recall(id, remembered) !== undefined &&
    !subjects.some(({ before }) => /\b(?:in|for|of|at) $/.test(before));
  if (!id || lookups.length === 0 || sameSubject) {
    return callWith([...about(subjects.map((subject) => subject.text), remembered), ...remembered]);
  }
  return lookups.flatMap((lookup) => {
    const names = Object.values(lookup.arguments).map(spelled);
    const known = about(names, remembered);
    if (recall(id, known) !== undefined) return callWith(known);
    const found = turn.results.filter((result) => answers(result, lookup)).flatMap(recordsOf);
    return recall(id, found) === undefined
      ? [lookup]
      : [lookup, ...callWith([...about(names, found), ...found])];
  });
}

/** In "stations and prices for 14109" the first request takes its value from the second. */
function readInContext(entry: RankedTool, text: string, prompt: string): Reading {
  const own = read(entry, text);
  if (own.missing.length === 0 || text === prompt || own.spare.some(({ kind }) => kind === "name")) {
    return own;
  }
  const whole = read(entry, prompt);
  const calls = own.calls.flatMap((values) =>
    whole.calls.map((shared) => {
      const borrowed = [...shared].filter(([slot]) => slot.required);
      return new Map([...borrowed, ...values]);
    })
  );
  const given = new Set([...calls[0]!.keys()].map((slot) => slot.path.join()));
  return { calls, missing: own.missing.filter((slot) => !given.has(slot.path.join())), spare: whole.spare };
}

/** The tool that turns a name into this id: the one that its description names, or that its name suggests. */
function finderOf(id: Slot, wanting: RankedTool, { entries }: Ranking): RankedTool | undefined {
  const lookups = entries.filter((entry) => entry !== wanting && isLookup(entry));
  const named = id.description.slice(0, 500).match(/[a-zA-Z]+(?:[_-][a-zA-Z]+)+/g) ?? [];
  const thing = id.name.slice(0, -1);
  return lookups.find(({ tool }) => named.some((name) => tool.name.includes(name))) ??
    lookups.find(({ name }) => thing.length > 0 && thing.every((term) => name.has(term)));
}

function lookupsFor(finder: RankedTool, wanting: RankedTool, texts: string[]): Call[] {
  // The words that speak of the wanted tool are not what the finder should look for.
  const reader = {
    ...finder,
    description: finder.description.union(wanting.name).union(wanting.description),
  };
  for (const text of texts) {
    const { calls, missing } = read(reader, text);
    if (missing.length > 0 || calls[0]!.size === 0) continue;
    return calls.map((values) => ({
      name: finder.tool.name,
      arguments: toArguments(finder, values, [], text),
    }));
  }
  return [];
}

function answers(result: Result, { name, arguments: sent }: Call): boolean {
  return result.tool === name && isDeepStrictEqual(result.arguments, sent);
}

/** The records that hold one of these names. */
function about(names: string[], records: JsonObject[]): JsonObject[] {
  const wanted = new Set(
    names.flatMap((name) => [name, romanized(name) ?? name]).map((name) => name.toLowerCase()),
  );
  return records.filter((record) =>
    Object.values(record).some((value) => typeof value === "string" && wanted.has(value.toLowerCase()))
  );
}

function withRecalled(
  values: Values,
  missing: Slot[],
  records: JsonObject[],
  { earlier }: ChatState,
): Values {
  const sent = earlier.slice(0, 20).flatMap((result) =>
    recordsOf({ ...result, text: JSON.stringify(result.arguments) ?? "" })
  );
  const all = new Map(values);
  for (const slot of missing) {
    const value = recall(slot, [...records, ...sent]);
    if (value !== undefined) all.set(slot, value);
  }
  return all;
}

/** The first field with the slot's name, or with the end of it: `code` will do for `municipality_code`. */
function recall(slot: Slot, records: JsonObject[]): unknown {
  const name = ` ${slot.name.join(" ")}`;
  for (const record of records) {
    for (const [key, held] of Object.entries(record)) {
      if (typeof held !== "string" && typeof held !== "number") continue;
      const same = key === slot.key ||
        (slot.role === "id" && name.endsWith(` ${terms(key.slice(0, 64)).join(" ")}`));
      const value = same
        ? [held, spelled(held), Number(held)].find((form) => accepts(slot.schema, form))
        : undefined;
      if (value !== undefined) return value;
    }
  }
}
