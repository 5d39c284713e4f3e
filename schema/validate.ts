import type { JsonObject } from "../base/json.ts";

/** One way in which a value breaks a schema. */
export interface Misfit {
  path: (string | number)[];
  /** The JSON Schema keyword that failed, or `timeout`. */
  keyword: string;
  /** A sentence that names the field, what came and what is wanted. */
  message: string;
}

export interface Checker {
  /** Empty where the value fits. */
  check(value: unknown): Misfit[];
  /** Why the schema could not be compiled at all. Every value then fits. */
  broken?: string;
}

const checkers = new WeakMap<JsonObject, Promise<Checker>>();

/**
 * Compiles a user's JSON Schema of any draft from 4 to 2020-12, once. The parts that make no sense are ignored
 * (`plainSchema` names them), nothing is fetched, and no check can hang.
 */
export function checkerFor(schema: JsonObject): Promise<Checker> {
  let checker = checkers.get(schema);
  if (!checker) {
    checker = import("./compile.ts").then(({ compile }) => compile(schema));
    checkers.set(schema, checker);
  }
  return checker;
}

export async function misfits(schema: JsonObject, value: unknown): Promise<Misfit[]> {
  return (await checkerFor(schema)).check(value);
}
