import { createHash } from "node:crypto";
import { isObject, valueAt } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import type { State } from "../../store/store.ts";
import type { Answerer, Fixture, Located } from "./mock.ts";
import { resultOf } from "./output.ts";

export interface FixtureOptions {
  state: State;
  /** One place in the sequence for all the sessions of a scope. */
  sharedSequence?: boolean;
  warn(message: string): void;
}

/** Which of a tool's entries a caller has had. */
interface Place {
  /** One character for each entry: 1 where it is used. */
  used: string;
  /** The entry that the last update chose, or -1. */
  chosen: number;
}

/** The first unused entry whose input fits, else the tool's next unused one as a near miss, else nothing. */
export function fixtureAnswerer(sequence: readonly Located<Fixture>[], options: FixtureOptions): Answerer {
  const byTool = new Map<string, { entries: Located<Fixture>[]; id: string }>();
  for (const [tool, entries] of Map.groupBy(sequence, (entry) => entry.tool)) {
    byTool.set(tool, { entries, id: idOf(entries) });
  }
  return async (tool, args, { scope, caller, notes }) => {
    const own = byTool.get(tool.definition.name);
    if (!own) return undefined;
    const { entries, id } = own;
    const key = `mock:${scope}:fixtures:${id}:${options.sharedSequence ? "" : caller}`;
    const { chosen } = await options.state.update<Place>(key, (place) => {
      const used = place?.used ?? "0".repeat(entries.length);
      const fitting = entries.findIndex((entry, i) =>
        used[i] === "0" && differingKey(entry, args) === undefined
      );
      const chosen = fitting === -1 ? used.indexOf("0") : fitting;
      return { chosen, used: chosen === -1 ? used : `${used.slice(0, chosen)}1${used.slice(chosen + 1)}` };
    });
    const entry = entries[chosen];
    if (!entry) {
      notes.miss = true;
      return undefined;
    }
    notes.rule = entry.source;
    const field = differingKey(entry, args);
    if (field !== undefined) {
      const sent = Object.hasOwn(args, field) ? quote(args[field]) : "absent";
      notes.near_miss = `arguments.${field} is ${sent}, and the fixture has ${quote(entry.input?.[field])}`;
    }
    return await resultOf(tool, entry.output, options.warn);
  };
}

/** A reload keeps a caller's place unless the tool's inputs changed. */
function idOf(entries: readonly Fixture[]): string {
  const inputs = JSON.stringify(entries.map(({ tool, input }) => [tool, input]));
  return createHash("sha256").update(inputs).digest("hex").slice(0, 16);
}

function differingKey({ input }: Fixture, args: unknown): string | undefined {
  return Object.keys(input ?? {}).find((key) => !fits(input![key], valueAt(args, [key])));
}

/** 10 fits "10", but true does not fit "true". Null also fits an argument that was left out. */
function fits(wanted: unknown, sent: unknown): boolean {
  if (isObject(wanted)) {
    return isObject(sent) && Object.keys(wanted).every((key) => fits(wanted[key], valueAt(sent, [key])));
  }
  if (Array.isArray(wanted)) {
    return Array.isArray(sent) && sent.length === wanted.length &&
      wanted.every((item, i) => fits(item, sent[i]));
  }
  const areTextual = [wanted, sent].every((value) => typeof value === "string" || typeof value === "number");
  return areTextual ? String(wanted) === String(sent) : wanted === (sent ?? null);
}
