import { isObject, type JsonObject } from "./json.ts";

/** A TOML document. Undefined members are left out. */
export function tomlText(table: JsonObject, path: string[] = []): string {
  const members = Object.entries(table).filter(([, value]) => value !== undefined);
  const lines = members.filter(([, value]) => !isTable(value)).map(pair);
  const heading = path.length > 0 && (lines.length > 0 || members.length === 0);
  const own = [...heading ? [`[${path.map(key).join(".")}]`] : [], ...lines].join("\n");
  const tables = members.flatMap(([name, value]) => isTable(value) ? tomlText(value, [...path, name]) : []);
  return [own, ...tables].filter(Boolean).join("\n\n");
}

/** A TOML value on one line. */
export function tomlValue(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(tomlValue).join(", ")}]`;
  if (isTable(value)) return `{ ${Object.entries(value).map(pair).join(", ")} }`;
  return value instanceof Date ? value.toISOString() : JSON.stringify(value);
}

function isTable(value: unknown): value is JsonObject {
  return isObject(value) && !(value instanceof Date);
}

function pair([name, value]: [string, unknown]): string {
  return `${key(name)} = ${tomlValue(value)}`;
}

function key(name: string): string {
  return /^[\w-]+$/.test(name) ? name : JSON.stringify(name);
}
