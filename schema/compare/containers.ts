// The gaps inside objects and arrays.
import { asArray, asObject } from "../../base/json.ts";
import type { Gap } from "./gaps.ts";
import { rangeOf } from "./limits.ts";
import { memberOf, requiredIn, type Shape } from "./shapes.ts";
import type { Term } from "./terms.ts";

/** The gaps between two parts, with `step` before each path. */
export type Descend = (step: string, from: Term, to: Term) => Gap[];

export function* arrayGaps(from: Shape, to: Shape, descend: Descend): Generator<Gap> {
  const prefix = Math.max(0, ...[...from.parts, ...to.parts].map((part) => asArray(part.prefixItems).length));
  const most = Math.min(rangeOf(from, "Items")[1], rangeOf(to, "Items")[1]);
  for (let i = 0; i <= prefix && i < most; i++) {
    const itemOf = ({ parts, $defs }: Shape): Term => (
      { all: parts.flatMap((part) => asArray(part.prefixItems)[i] ?? part.items ?? []), $defs }
    );
    yield* descend(i < prefix ? `[${i}]` : "[]", itemOf(from), itemOf(to));
  }
}

export function* objectGaps(from: Shape, to: Shape, descend: Descend): Generator<Gap> {
  const gap = (kind: Gap["kind"], name: string, tightened: string, loosened: string): Gap => (
    { kind, path: [`.${name}`], certain: true, tightened, loosened }
  );
  const [ours, theirs] = [namesIn(from, "properties"), namesIn(to, "properties")];
  for (const name of ours.union(theirs)) {
    const [had, has] = [memberOf(from, name), memberOf(to, name)];
    if (had.all.includes(false)) continue;
    if (!theirs.has(name) && (isAnything(has) || has.all.includes(false))) {
      yield gap("member", name, "is gone", "is new");
    } else if (!ours.has(name) && isAnything(had) && !requiredIn(from).has(name)) {
      yield gap("undeclared", name, "is new", "is gone");
    } else yield* descend(`.${name}`, had, has);
  }
  for (const name of requiredIn(to).difference(requiredIn(from))) {
    yield gap(
      "required",
      name,
      ours.has(name) ? "is now required" : "is new, and required",
      "is no longer required",
    );
  }
  yield* furtherGaps(from, to, descend);
  const keysOf = ({ parts, $defs }: Shape): Term => (
    { all: [{ type: "string" }, ...parts.flatMap((part) => part.propertyNames ?? [])], $defs }
  );
  yield* descend(".(keys)", keysOf(from), keysOf(to));
}

/** For the members that neither side names. */
function* furtherGaps(from: Shape, to: Shape, descend: Descend): Generator<Gap> {
  const [ours, theirs] = [namesIn(from, "patternProperties"), namesIn(to, "patternProperties")];
  const [had, has] = [restOf(from), restOf(to)];
  if (has.all.includes(false) && isAnything(had)) {
    const [tightened, loosened] = ["no longer takes further members", "now takes further members"];
    const isStated = from.parts.some((part) => part.additionalProperties !== undefined);
    yield { kind: isStated ? "constraint" : "closed", path: [], certain: true, tightened, loosened };
  } else yield* descend(".*", had, has);
  const uncertain = (gaps: Gap[]): Gap[] => gaps.map((gap) => ({ ...gap, certain: false }));
  for (const pattern of ours.union(theirs)) {
    const step = `./${pattern}/`;
    if (ours.has(pattern)) {
      const gaps = descend(step, restOf(from, pattern), restOf(to, pattern));
      yield* theirs.has(pattern) || theirs.size === 0 ? gaps : uncertain(gaps);
      continue;
    }
    // A name that fits this pattern may have fitted any of the others, or none.
    const sources = [had, ...Array.from(ours, (own) => restOf(from, own))];
    const gaps = sources.flatMap((source) => descend(step, source, restOf(to, pattern)));
    yield* ours.size === 0 ? gaps : uncertain(gaps);
  }
}

/** What a member that no part names has to fit. With a pattern: one whose name fits that. */
function restOf({ parts, $defs }: Shape, pattern?: string): Term {
  const all = parts.flatMap((part) =>
    (pattern === undefined ? undefined : asObject(part.patternProperties)[pattern]) ??
      part.additionalProperties ?? []
  );
  return { all, $defs };
}

function namesIn({ parts }: Shape, keyword: string): Set<string> {
  return new Set(parts.flatMap((part) => Object.keys(asObject(part[keyword]))));
}

function isAnything({ all }: Term): boolean {
  return all.every((schema) => schema !== false && Object.keys(asObject(schema)).length === 0);
}
