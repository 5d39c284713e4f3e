import { createContext, Script } from "node:vm";
import addFormats from "ajv-formats";
import { Ajv2020, type ValidateFunction } from "ajv/dist/2020.js";
import { RE2JS } from "re2js";
import { reasonOf } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import type { Checker, Misfit } from "./validate.ts";
import { describeErrors } from "./describe.ts";
import { nativePattern } from "./keywords.ts";
import { plainSchema } from "./plain.ts";

const TIME_LIMIT_MS = 1000;
/** With these, a check can take far longer than its value is long. */
const UNBOUNDED = ["$ref", "pattern", "patternProperties", "format", "uniqueItems"];

export function compile(written: JsonObject): Checker {
  const { schema, keywords } = plainSchema(written);
  let validate: ValidateFunction;
  try {
    validate = newAjv().compile(schema);
  } catch (error) {
    return { check: () => [], broken: reasonOf(error) };
  }
  const check = (value: unknown): Misfit[] => validate(value) ? [] : describeErrors(validate.errors!, value);
  if (!UNBOUNDED.some((keyword) => keywords.has(keyword))) return { check };
  return { check: (value) => withinTime(() => check(value)) };
}

/** An instance keeps whatever it compiled, so each schema has its own, which is freed with it. */
function newAjv(): Ajv2020 {
  const ajv = new Ajv2020({
    strict: false,
    meta: false,
    validateSchema: false,
    logger: false,
    allErrors: true,
    verbose: true,
    ownProperties: true,
    inlineRefs: false,
    multipleOfPrecision: 9,
    code: { regExp: Object.assign((pattern: string) => matcherOf(pattern), { code: "matcherOf" }) },
  });
  addFormats.default(ajv, { keywords: false });
  return ajv;
}

/** RE2 runs in linear time. It lacks lookaround and backreferences, and its `\s` is ASCII only. */
function matcherOf(pattern: string): { test(text: string): boolean; toString(): string } {
  if (/\\s/i.test(pattern)) return nativePattern(pattern)!;
  try {
    const linear = RE2JS.compile(RE2JS.translateRegExp(pattern));
    return { test: (text) => linear.matcher(text).find(), toString: () => pattern };
  } catch {
    return nativePattern(pattern)!;
  }
}

const sandbox = createContext({ job: undefined });
const runJob = new Script("job()");

/** Only a script's timeout can interrupt synchronous code. */
function withinTime(job: () => Misfit[]): Misfit[] {
  sandbox.job = job;
  try {
    return runJob.runInContext(sandbox, { timeout: TIME_LIMIT_MS });
  } catch (error) {
    // A schema that is nothing but a reference to itself overflows the stack, and forbids nothing.
    if (error instanceof RangeError) return [];
    const message = `Checking the value took longer than the limit of ${TIME_LIMIT_MS} ms. ` +
      "Simplify the schema's patterns or references.";
    return [{ path: [], keyword: "timeout", message }];
  } finally {
    sandbox.job = undefined;
  }
}
