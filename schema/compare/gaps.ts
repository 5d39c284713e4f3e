import { asObject, sortedJson } from "../../base/json.ts";
import { clip, quote } from "../../base/text.ts";
import { choicesOf } from "../branches.ts";
import { arrayGaps, type Descend, objectGaps } from "./containers.ts";
import { changeOf, limitGaps, rangeOf } from "./limits.ts";
import { areDisjoint, isWithin, type Shape, shapesOf, TooComplex } from "./shapes.ts";
import { fingerprint, type Term, testOf } from "./terms.ts";

/** One way in which a schema refuses values that another takes, or no longer names a member. */
export interface Gap {
  /**
   * `member`: only the looser side names it. `undeclared`: only the tighter side does. `closed`: the tighter side
   * refuses further members, of which the looser one says nothing.
   */
  kind: "constraint" | "required" | "member" | "undeclared" | "closed";
  /** Steps such as `.name` and `[]`. */
  path: string[];
  /** False where the rest of the schemas may make up for it. */
  certain: boolean;
  /** In words, where the tighter side is the newer one, and where it is the older. */
  tightened: string;
  loosened: string;
  /** The nearest schemas around it, between which an example would settle it. */
  between?: [from: Term, to: Term];
}

const MAX_STEPS = 50_000;
const MAX_DEPTH = 100;
const MAX_GAPS = 200;
/** An integer range up to this size is compared value by value, as it may be written as an enum. */
const MAX_RANGE = 64;

/** Empty only where `to` takes every value that `from` does. */
export function gapsBetween(from: Term, to: Term): Gap[] {
  return new Comparison().between(from, to);
}

class Comparison {
  #steps = 0;
  /** A pair that is met inside itself adds nothing to what is found for it outside. */
  readonly #open = new Set<string>();
  #assumptions = 0;
  readonly #known = new Map<string, Gap[]>();

  readonly #step = (): void => {
    if (++this.#steps > MAX_STEPS || this.#open.size > MAX_DEPTH) throw new TooComplex();
  };

  readonly #descend: Descend = (step, from, to) =>
    this.between(from, to).map((gap) => ({ ...gap, path: [step, ...gap.path] }));

  between(from: Term, to: Term): Gap[] {
    if (to.all.length === 0) return [];
    const [ours, theirs] = [fingerprint(from), fingerprint(to)];
    if (ours === theirs) return [];
    const key = ours + theirs;
    if (this.#known.has(key)) return this.#known.get(key)!;
    if (this.#open.has(key)) return this.#assumptions++, [];
    const before = this.#assumptions;
    this.#steps += key.length / 200;
    this.#open.add(key);
    try {
      const found = this.#ofUnions(from, to).map((gap): Gap => ({ between: [from, to], ...gap }));
      const gaps = found.length > MAX_GAPS
        ? [...found.slice(0, MAX_GAPS), unsettled("has more changes than are listed")]
        : found;
      if (gaps.length > 0 || this.#assumptions === before) this.#known.set(key, gaps);
      return gaps;
    } catch (error) {
      if (!(error instanceof TooComplex)) throw error;
      return [{ ...unsettled("changed, and is too complex to compare"), between: [from, to] }];
    } finally {
      this.#open.delete(key);
    }
  }

  #ofUnions(from: Term, to: Term): Gap[] {
    const [ours, theirs] = [shapesOf(from, this.#step), shapesOf(to, this.#step)];
    const retyped = changeOf("type", typesIn(ours), typesIn(theirs));
    const lost: unknown[] = [];
    const gaps: Gap[] = [];
    let tests: ReturnType<typeof testOf>[] | undefined;
    for (const shape of ours) {
      const alike = theirs.filter(({ type }) => isWithin(shape.type, type));
      const values = shape.values ?? (alike.some((other) => other.values) ? integersIn(shape) : undefined);
      if (!values) {
        const found = alike.length > 0 ? this.#nearest(shape, alike) : [retyped];
        // What cannot be read may rule out the very values that were found.
        const isPlain = unmatchedIn(shape, alike).length === 0;
        gaps.push(
          ...found.map((gap) => isPlain ? gap : { ...gap, certain: false, between: [from, to] } as Gap),
        );
        continue;
      }
      const [took, takes] = tests ??= [testOf(from), testOf(to)];
      for (const value of values) {
        const [before, after] = [took!(value), takes!(value)];
        if (before === false || after === true) continue;
        if (before === undefined || after === undefined) throw new TooComplex();
        if (theirs.some(({ type }) => isWithin(shape.type, type) || isWithin(type, shape.type))) {
          lost.push(value);
        } else gaps.push(retyped);
      }
    }
    const list = listOf(lost);
    const worded = { tightened: `can no longer be ${list}`, loosened: `can now be ${list}` };
    return [...new Set(gaps), ...lost.length > 0 ? [{ ...retyped, ...worded }] : []];
  }

  #nearest(shape: Shape, alike: Shape[]): Gap[] {
    const rivals = alike.filter((other) => !areDisjoint(shape, other, this.#step));
    if (rivals.length === 0 && alike.length > 1) {
      const name = quote(tagsOf(shape));
      return [{
        ...unsettled(""),
        certain: true,
        tightened: `can no longer be the variant ${name}`,
        loosened: `can now be the variant ${name}`,
      }];
    }
    if (alike.every((other) => other.values)) {
      return [changeOf("values", `any ${shape.type}`, listOf(alike.flatMap((other) => other.values!)))];
    }
    const weight = (gaps: Gap[]): number =>
      gaps.reduce((sum, gap) => sum + (gap.kind === "undeclared" ? 1 : 1000), 0);
    const open = (rivals.length > 0 ? rivals : alike).filter((other) => !other.values);
    if (open.length === 0) return [unsettled("has other alternatives")];
    const [best] = open.map((other) => [...this.#ofShapes(shape, other)]).sort((a, b) =>
      weight(a) - weight(b)
    );
    // Several alternatives may share the values between them.
    return rivals.length < 2 ? best! : best!.map(({ between: _, ...gap }) => ({ ...gap, certain: false }));
  }

  *#ofShapes(from: Shape, to: Shape): Generator<Gap> {
    yield* limitGaps(from, to);
    if (from.type === "array") yield* arrayGaps(from, to, this.#descend);
    if (from.type === "object") yield* objectGaps(from, to, this.#descend);
    for (const keyword of unmatchedIn(to, [from])) yield unsettled(`its ${quote(keyword)} changed`);
  }
}

function unsettled(words: string): Gap {
  return { kind: "constraint", path: [], certain: false, tightened: words, loosened: words };
}

/** The keywords of a shape's opaque constraints that none of the others has too. */
function unmatchedIn(shape: Shape, others: Shape[]): string[] {
  const print = (schema: unknown, { $defs }: Shape): string => fingerprint({ all: [schema], $defs });
  const known = new Set(others.flatMap((other) => other.opaque.map((schema) => print(schema, other))));
  return shape.opaque.filter((schema) => !known.has(print(schema, shape))).map((schema) =>
    Object.keys(schema).find((key) => /^(unevaluated|if$|contains$)/.test(key)) ?? Object.keys(schema)[0]!
  );
}

function integersIn(shape: Shape): number[] | undefined {
  const [least, most] = rangeOf(shape, "imum");
  if (shape.type !== "integer" || most - least > MAX_RANGE) return undefined;
  return Array.from({ length: most - least + 1 }, (_, i) => least + i);
}

function tagsOf({ parts }: Shape): object {
  const members = parts.flatMap((part) => Object.entries(asObject(part.properties)));
  const tags = members.flatMap(([name, schema]) =>
    choicesOf(asObject(schema))?.length === 1 ? [[name, choicesOf(asObject(schema))![0]]] : []
  );
  return tags.length > 0 ? Object.fromEntries(tags) : members.map(([name]) => name);
}

function typesIn(shapes: Shape[]): string {
  const types = new Set(shapes.map(({ type }) => type));
  return types.size >= 6 && types.has("number") ? "any" : [...types].join(" or ") || "nothing";
}

function listOf(values: unknown[]): string {
  return clip([...new Set(values.map(sortedJson))].join(", "), 200);
}
