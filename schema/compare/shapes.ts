// A schema as a union of shapes, each of one type, with references followed and `allOf` spread.
import { asArray, asObject, isObject, type JsonObject, sortedJson, valueAt } from "../../base/json.ts";
import { choicesOf, typeOfValue } from "../branches.ts";
import { type Term, testOf } from "./terms.ts";

export interface Shape {
  type: string;
  /** All hold. Their references and unions are already resolved, and are not looked at again. */
  parts: JsonObject[];
  /** Where only these can fit. The parts may rule out more. */
  values?: unknown[];
  /** Constraints that can only be compared for being written alike. */
  opaque: JsonObject[];
  $defs: JsonObject;
}

/** The schema has more alternatives or steps than the comparison may spend. */
export class TooComplex extends Error {}

const MAX_SHAPES = 500;
const MAX_NESTING = 40;
const TYPES = ["string", "number", "boolean", "null", "array", "object"];
const RESOLVED = ["$ref", "allOf", "anyOf", "oneOf"];
/** Each group is one constraint, on values of the given type or of any. */
const OPAQUE: [keywords: string[], type?: string][] = [
  [["not"]],
  [["if", "then", "else"]],
  [["contains", "minContains", "maxContains"], "array"],
  [["dependentRequired"], "object"],
  [["dependentSchemas"], "object"],
  [["dependencies"], "object"],
];

/** `step` is called for each piece of work, and throws where that is too much. */
export function shapesOf({ all, $defs }: Term, step: () => void, depth = 0): Shape[] {
  const narrow = (shapes: Shape[], schema: unknown, level: number): Shape[] => {
    step();
    if (level > MAX_NESTING || shapes.length > MAX_SHAPES) throw new TooComplex();
    if (!isObject(schema)) return schema === false ? [] : shapes;
    // Zod 3 writes "undefined" so.
    if (schema.not === true || (isObject(schema.not) && Object.keys(schema.not).length === 0)) return [];
    const { $ref, allOf, anyOf, oneOf } = schema;
    const target = typeof $ref === "string" ? [$defs[$ref.slice("#/$defs/".length)]] : [];
    let found = shapes.flatMap((shape) => withPart(shape, schema));
    for (const part of [...target, ...asArray(allOf)]) found = narrow(found, part, level + 1);
    if (anyOf) found = asArray(anyOf).flatMap((branch) => narrow(found, branch, level + 1));
    if (!oneOf) return found;
    const branches = asArray(oneOf).map((branch) => narrow(found, branch, level + 1));
    return branches.flatMap((own, i) =>
      own.map((shape) => {
        const alone = branches.every((others, j) =>
          i === j || others.every((other) => areDisjoint(shape, other, step, level + 1))
        );
        return alone ? shape : { ...shape, opaque: [...shape.opaque, { oneOf }] };
      })
    );
  };
  const anything = TYPES.map((type): Shape => {
    const values = type === "boolean" ? [true, false] : type === "null" ? [null] : undefined;
    return { type, parts: [], values, opaque: [], $defs };
  });
  return all.reduce<Shape[]>((shapes, schema) => narrow(shapes, schema, depth), anything);
}

function withPart(shape: Shape, schema: JsonObject): Shape[] {
  const allowed = [schema.type ?? TYPES].flat();
  const fits = allowed.includes(shape.type) || (shape.type === "integer" && allowed.includes("number"));
  const type = fits ? shape.type : shape.type === "number" && allowed.includes("integer") && "integer";
  if (!type) return [];
  let { values } = shape;
  for (const choices of [choicesOf(schema), schema.enum as unknown[] | undefined]) {
    const texts = new Set(choices?.map(sortedJson));
    if (choices) values = (values ?? choices).filter((value) => texts.has(sortedJson(value)));
  }
  values = values?.filter((value) => isWithin(typeOfValue(value), type));
  if (values?.length === 0) return [];
  const opaque = OPAQUE.filter(([[first], only = type]) => only === type && first! in schema)
    .map(([keywords]) =>
      Object.fromEntries(Object.entries(schema).filter(([key]) => keywords.includes(key)))
    );
  // What is unevaluated depends on all the rest of the schema.
  const unevaluated = { object: schema.unevaluatedProperties, array: schema.unevaluatedItems }[type];
  if (unevaluated !== undefined && unevaluated !== true) opaque.push(schema);
  const part = Object.fromEntries(
    Object.entries(schema).filter(([key]) => !RESOLVED.includes(key) && !key.startsWith("unevaluated")),
  );
  return [{ ...shape, type, values, parts: [...shape.parts, part], opaque: [...shape.opaque, ...opaque] }];
}

export function isWithin(type: string, other: string): boolean {
  return type === other || (type === "integer" && other === "number");
}

/** True only where it is certain: by type, by values, or by the tag of a discriminated union. */
export function areDisjoint(a: Shape, b: Shape, step: () => void, depth = 0): boolean {
  step();
  if (!isWithin(a.type, b.type) && !isWithin(b.type, a.type)) return true;
  if (a.values && b.values) {
    return new Set(a.values.map(sortedJson)).isDisjointFrom(new Set(b.values.map(sortedJson)));
  }
  if (a.type !== "object") return false;
  // Only tags are looked into, since a member may be the union itself.
  const tags = (shape: Shape, name: string): Shape[] | undefined => {
    const member = memberOf(shape, name);
    const isTag = member.all.some((schema) => {
      const { $ref } = asObject(schema);
      const own = typeof $ref === "string" ? shape.$defs[$ref.slice("#/$defs/".length)] : schema;
      return own === false || choicesOf(asObject(own));
    });
    return isTag ? shapesOf(member, step, depth + 1) : undefined;
  };
  return [...requiredIn(a).union(requiredIn(b))].some((name) => {
    const [ours, theirs] = [tags(a, name), tags(b, name)];
    if (ours?.length === 0 || theirs?.length === 0) return true;
    return theirs && ours?.every((one) => theirs.every((other) => areDisjoint(one, other, step, depth + 1)));
  });
}

export function requiredIn({ parts }: Shape): Set<string> {
  return new Set(parts.flatMap((part) => asArray(part.required) as string[]));
}

/** What the member of this name has to fit. */
export function memberOf({ parts, $defs }: Shape, name: string): Term {
  const all = parts.flatMap((part) => {
    const byPattern = Object.entries(asObject(part.patternProperties))
      .filter(([pattern]) => testOf({ all: [{ pattern }], $defs })(name)).map(([, schema]) => schema);
    const named = [valueAt(part, ["properties", name]) ?? [], byPattern].flat();
    return named.length > 0 ? named : [part.additionalProperties ?? true];
  });
  return { all: all.filter((schema) => schema !== true), $defs };
}
