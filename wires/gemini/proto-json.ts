// Google's APIs read JSON by the rules of Protocol Buffers, so one request has several spellings.
import { asObject, isObject, type JsonObject } from "../../base/json.ts";

/** The members of one message under their camelCase names. What they hold is left alone, since it may be data. */
export function fieldsOf(message: unknown): JsonObject {
  const members = Object.entries(asObject(message)).filter(([, value]) => value !== null);
  return Object.fromEntries(members.map(([key, value]) => [camelCase(key), value]));
}

/** The messages of a repeated field, where one may stand for a list of one. */
export function listOf(repeated: unknown): JsonObject[] {
  return [repeated].flat().filter(isObject).map(fieldsOf);
}

/** A copy with one field changed, however it is spelt. Undefined takes it out. */
export function mapField(message: unknown, name: string, change: (value: unknown) => unknown): JsonObject {
  return Object.fromEntries(
    Object.entries(asObject(message)).flatMap(([key, value]) => {
      const changed = camelCase(key) === name ? change(value) : value;
      return changed === undefined ? [] : [[key, changed]];
    }),
  );
}

export function camelCase(key: string): string {
  return key.replace(/(?<=[a-z])_([a-z])/g, (_, letter: string) => letter.toUpperCase());
}
