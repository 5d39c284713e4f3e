import type { ErrorObject } from "ajv";
import { pointerKeys } from "../base/json-pointer.ts";
import { asArray, asObject, formatPath, valueAt } from "../base/json.ts";
import { clip, didYouMean, quote } from "../base/text.ts";
import type { Misfit } from "./validate.ts";

const MAX_ERRORS = 1000;

/** Ajv's errors as sentences. The alternatives of an `anyOf` that fail on the value itself become one. */
export function describeErrors(all: ErrorObject[], value: unknown): Misfit[] {
  const errors = all.slice(0, MAX_ERRORS).filter(({ keyword }) => keyword !== "if");
  const unions = errors.filter(({ keyword, params }) =>
    /^(any|one)Of$/.test(keyword) && !params.passingSchemas
  );
  const found = new Map<string, Misfit>();
  for (const error of errors) {
    const inUnion = unions.some((union) => union.instancePath === error.instancePath);
    if (inUnion && isMismatch(error)) continue;
    const misfit = unions.includes(error) ? describeUnion(error, errors, value) : describe(error, value);
    if (misfit) found.set(misfit.message, misfit);
  }
  return found.size > 0 ? [...found.values()] : [describe(all[0]!, value)];
}

function isMismatch({ keyword }: ErrorObject): boolean {
  return keyword === "type" || keyword === "const" || keyword === "enum";
}

/** Nothing where an alternative of the right type has said more. */
function describeUnion(union: ErrorObject, errors: ErrorObject[], value: unknown): Misfit | undefined {
  const inner = errors.filter(({ instancePath }) => `${instancePath}/`.startsWith(`${union.instancePath}/`))
    .filter(({ keyword }) => !/^(any|one)Of$/.test(keyword));
  if (inner.some((error) => error.instancePath !== union.instancePath || !isMismatch(error))) {
    return undefined;
  }
  const wanted = new Set(inner.map((error) => wantedBy(error).replace(/^expected /, "")));
  return describe(union, value, `expected ${[...wanted].join(" or ")}`);
}

function describe(error: ErrorObject, root: unknown, wanted = wantedBy(error)): Misfit {
  const { keyword, params } = error;
  const path = pathOf(error.instancePath, root);
  const properties = asObject(error.parentSchema?.properties);
  const extra = params.additionalProperty ?? params.unevaluatedProperty;
  if (params.missingProperty !== undefined) {
    path.push(params.missingProperty);
    const { type } = asObject(valueAt(properties, [params.missingProperty]));
    const expected = type ? `: expected ${[type].flat().join(" or ")}` : "";
    return { path, keyword, message: `${quote(formatPath(path))} is missing${expected}.` };
  }
  if (extra !== undefined) {
    path.push(extra);
    const known = Object.keys(properties);
    const hint = didYouMean(extra, known) || ` The fields are: ${clip(known.join(", "), 300) || "none"}.`;
    return { path, keyword, message: `${quote(formatPath(path))} is not allowed.${hint}` };
  }
  const field = path.length > 0 ? quote(formatPath(path)) : "The value";
  return { path, keyword, message: `${field} is ${quote(error.data)}: ${wanted}.` };
}

function wantedBy({ keyword, params, message }: ErrorObject): string {
  if (keyword === "type") return `expected ${[params.type].flat().join(" or ")}`;
  if (keyword === "const") return `expected ${quote(params.allowedValue)}`;
  if (keyword === "false schema") return "it is not allowed";
  if (keyword !== "enum") return `it ${clip(String(message).replace("NOT", "not"), 300)}`;
  return `expected one of ${clip(asArray(params.allowedValues).map((item) => quote(item)).join(", "), 500)}`;
}

function pathOf(pointer: string, root: unknown): (string | number)[] {
  const path: (string | number)[] = [];
  for (const key of pointerKeys(pointer)) {
    path.push(Array.isArray(valueAt(root, path)) ? Number(key) : key);
  }
  return path;
}
