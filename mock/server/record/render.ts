import { stringify } from "yaml";
import { isObject, type JsonObject } from "../../../base/json.ts";

export type MockFormat = "yaml" | "json";

const HEADING =
  "# Made by `toolcall-lab record`. Edit it freely, and serve it with `toolcall-lab serve FILE`.\n";
/** No folding and no anchors, so that an edit changes one place. Quotes also suit readers of YAML 1.1. */
const YAML_STYLE = { lineWidth: 0, aliasDuplicateObjects: false, compat: "yaml-1.1" } as const;

/** A recording is saved after every call, and nearly all of its entries are the objects that they were. */
const rendered = { yaml: new WeakMap<object, string>(), json: new WeakMap<object, string>() };

/** The text of a mock file. */
export function renderMock(document: JsonObject, format: MockFormat): string {
  const members = Object.entries(document).filter(([, value]) => value !== undefined);
  if (format === "yaml") return HEADING + members.map(yamlMember).join("");
  return `{\n${members.map(jsonMember).join(",\n")}\n}\n`;
}

function yamlMember([key, value]: [string, unknown]): string {
  if (!isList(value)) return stringify({ [key]: value }, YAML_STYLE);
  const entry = (item: JsonObject): string => stringify({ list: [item] }, YAML_STYLE).slice("list:\n".length);
  return `\n${key}:\n${value.map((item) => cached(rendered.yaml, item, entry)).join("")}`;
}

function jsonMember([key, value]: [string, unknown]): string {
  if (!isList(value)) return `  "${key}": ${JSON.stringify(value)}`;
  const entry = (item: JsonObject): string =>
    `    ${JSON.stringify(item, null, 2).replaceAll("\n", "\n    ")}`;
  return `  "${key}": [\n${value.map((item) => cached(rendered.json, item, entry)).join(",\n")}\n  ]`;
}

function isList(value: unknown): value is JsonObject[] {
  return Array.isArray(value) && value.length > 0 && value.every(isObject);
}

function cached(
  cache: WeakMap<object, string>,
  item: JsonObject,
  render: (item: JsonObject) => string,
): string {
  if (!cache.has(item)) cache.set(item, render(item));
  return cache.get(item)!;
}
