import { type JsonObject, sortedJson } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { seededData } from "../seeded.ts";
import { type Gap, gapsBetween } from "./gaps.ts";
import { notesIn } from "./notes.ts";
import { schemaOf, type Term, termOf, testOf } from "./terms.ts";

/** What a change means for a caller that worked before. */
export type Level = "breaking" | "undecided" | "compatible" | "reworded";

export interface SchemaChange {
  level: Level;
  /** As in `.edits[].oldText`. Empty for the whole. */
  path: string;
  message: string;
  old?: unknown;
  new?: unknown;
}

const SEEDS = 8;
const MAX_SEARCHES = 50;
const PROBES = ["", " ", "a", "A b-1!", "0", "é\n", "a".repeat(300), 0, 1, -1, 0.5, 7, 2 ** 31, [], {}];

/** An input breaks where it takes less than before, and an output where it may hold more. Both break on a lost member. */
export async function compareSchemas(
  older: JsonObject,
  newer: JsonObject,
  role: "input" | "output",
): Promise<SchemaChange[]> {
  if (sortedJson(older) === sortedJson(newer)) return [];
  const [before, after] = [termOf(older), termOf(newer)];
  const [tightened, loosened] = [gapsBetween(before, after), gapsBetween(after, before)];
  const changes = new Map<string, SchemaChange>();
  const add = (change: SchemaChange): unknown =>
    changes.has(change.path + change.message) || changes.set(change.path + change.message, change);
  const pathsOf = (gaps: Gap[], kind: Gap["kind"]): Set<string> =>
    new Set(gaps.filter((gap) => gap.kind === kind).map(({ path }) => path.join("")));
  const [gone, fresh] = [pathsOf(tightened, "member"), pathsOf(loosened, "member")];
  const demanded = pathsOf(role === "input" ? tightened : [], "required");

  let searches = 0;
  const sides = [[tightened, "tightened"], [loosened, "loosened"]] as const;
  for (const [gaps, way] of role === "input" ? sides : sides.toReversed()) {
    const harms = (way === "tightened") === (role === "input");
    for (const gap of gaps) {
      const path = gap.path.join("");
      // Callers send and read what a schema names, and generators differ on whether to forbid the rest.
      if (gap.kind === "undeclared" || (gap.kind === "closed" && (role === "output" || !harms))) continue;
      if (
        gap.kind === "required" &&
        (way === "loosened" ? gone : role === "output" ? fresh : undefined)?.has(path)
      ) continue;
      if (gap.kind === "member" && way === "loosened" && demanded.has(path)) continue;
      const message = gap[way];
      if (gap.kind === "member" ? way === "loosened" : !harms) add({ level: "compatible", path, message });
      else if (gap.certain) add({ level: "breaking", path, message });
      else {
        const [example] = gap.between && searches++ < MAX_SEARCHES
          ? await exampleBetween(...gap.between)
          : [];
        add({ level: example === undefined ? "undecided" : "breaking", path, message });
        if (example !== undefined) {
          changes.get(path + message)!.message = `${message} (such as ${quote(example)})`;
        }
      }
    }
  }
  for (const flaw of new Set(before.flaws).symmetricDifference(new Set(after.flaws))) {
    add({ level: "undecided", path: "", message: `cannot be compared in full: ${flaw}` });
  }
  for (const change of changedNotes(older, newer, role)) add(change);
  return [...changes.values()];
}

/** A value that the one takes and the other refuses, if one turns up. */
async function exampleBetween(from: Term, to: Term): Promise<unknown[]> {
  const [took, takes, schema] = [testOf(from), testOf(to), schemaOf(from)];
  const shows = (value: unknown): boolean => took(value) === true && takes(value) === false;
  for (let seed = 0; seed < SEEDS; seed++) {
    const value = await seededData(schema, String(seed));
    if (value !== undefined && shows(value)) return [value];
  }
  return PROBES.filter(shows);
}

function* changedNotes(older: JsonObject, newer: JsonObject, role: string): Generator<SchemaChange> {
  const now = notesIn(newer);
  for (const [path, had] of notesIn(older)) {
    const has = now.get(path);
    if (!has) continue;
    if (had.description !== has.description) {
      yield { level: "reworded", path, message: "description", old: had.description, new: has.description };
    }
    if (sortedJson(had.default) === sortedJson(has.default)) continue;
    const [was, is] = [had.default, has.default].map((value) => value === undefined ? "none" : quote(value));
    // A call that leaves the argument out may now do something else.
    const isEmpty = ["false", "0", '""', "[]", "{}"].includes(is!);
    const matters = role === "input" && has.default !== undefined && (had.default !== undefined || !isEmpty);
    yield { level: matters ? "undecided" : "compatible", path, message: `default: ${was} → ${is}` };
  }
}
