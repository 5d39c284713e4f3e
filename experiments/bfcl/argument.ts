import { asArray, asObject, type JsonObject, valueAt } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { jsonType } from "./schema.ts";
import { asFloat, equal, isDict, isKind, type Kind, kindOf } from "./values.ts";

/** In the list of accepted values. */
export const MAY_BE_ABSENT = "";

const KINDS: Record<string, Kind> = {
  string: "string",
  integer: "integer",
  number: "float",
  boolean: "boolean",
  array: "array",
  object: "dict",
};

/** What is wrong with one argument, by BFCL's rules. It looks one level into lists and dicts, as BFCL does. */
export function argumentProblem(given: unknown, schema: JsonObject, accepted: unknown[]): string | undefined {
  const kind = declaredKind(schema);
  const itemKind = kind === "array" && schema.items ? declaredKind(asObject(schema.items)) : undefined;
  const value = kind === "float" ? asFloat(given) : given;
  const answerKind = kindOfAnswers(accepted);
  const typed = isKind(value, kind);
  if (typed && itemKind && !itemsFit(asArray(value), itemKind, accepted)) {
    return `holds an item that is not of the type ${itemKind}`;
  }
  if (!typed && !isKind(value, answerKind)) {
    return `has the type ${kindOf(given).replace("whole", "integer")}, not ${kind}`;
  }
  // An answer of another type than the declared one names a variable, and has to be met letter for letter.
  const literal = !typed || (answerKind !== undefined && answerKind !== kind);
  const meets = literal ? equal : comparisonFor(kind, itemKind);
  if (accepted.some((answer) => meets(value, answer))) return undefined;
  const values = quote(accepted.filter((answer) => answer !== MAY_BE_ABSENT), 200);
  return typed
    ? `is not among the accepted values ${values}`
    : `has another type than declared, and is not among the accepted values ${values}`;
}

function declaredKind(schema: JsonObject): Kind {
  return KINDS[jsonType(schema.type)]!;
}

function kindOfAnswers(accepted: unknown[]): Kind | undefined {
  const first = accepted.find((answer) => answer !== MAY_BE_ABSENT);
  return first === undefined ? undefined : kindOf(first);
}

function itemsFit(items: unknown[], kind: Kind, accepted: unknown[]): boolean {
  return accepted.some((answer) =>
    !Array.isArray(answer) || items.every((item) => isKind(item, kind) || isKind(item, kindOfAnswers(answer)))
  );
}

function comparisonFor(kind: Kind, itemKind?: Kind): (value: unknown, answer: unknown) => boolean {
  if (kind === "dict") return dictMeets;
  if (kind !== "array") return looselyEqual;
  const itemMeets = itemKind === "dict" ? dictMeets : looselyEqual;
  return (value, answer) => {
    // An empty list is as good as none.
    const wanted = answer === MAY_BE_ABSENT ? [] : answer;
    return Array.isArray(wanted) && asArray(value).length === wanted.length &&
      asArray(value).every((item, at) => itemMeets(item, wanted[at]));
  };
}

/** A dict in an answer lists accepted values for each of its keys. */
function dictMeets(value: unknown, answer: unknown): boolean {
  if (!isDict(value) || !isDict(answer)) return false;
  const acceptedFor = (key: string): unknown[] => asArray(valueAt(answer, [key]));
  return Object.keys(value).every((key) => acceptedFor(key).some((one) => looselyEqual(value[key], one))) &&
    Object.keys(answer).every((key) => Object.hasOwn(value, key) || acceptedFor(key).includes(MAY_BE_ABSENT));
}

function looselyEqual(a: unknown, b: unknown): boolean {
  return typeof a === "string" && typeof b === "string" ? fold(a) === fold(b) : equal(a, b);
}

function fold(text: string): string {
  return text.replace(/[ ,./_*^-]/g, "").toLowerCase().replaceAll("'", '"');
}
