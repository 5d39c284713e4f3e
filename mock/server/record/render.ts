import { Document, visit } from "yaml";
import { magnitudeOf } from "../../../base/exact-json.ts";
import { DEFAULT_MAX_DEPTH, isDeeperThan, isObject, type JsonObject } from "../../../base/json.ts";
import { shorten } from "./shorten.ts";

export type MockFormat = "yaml" | "json";

const HEADING = "Made by `toolcall-lab record`. Edit it freely, and serve it with `toolcall-lab serve FILE`.";
const REPLAY_HEADING =
  "Made by `toolcall-lab record --both-wires`. Edit it freely, and replay it with `toolcall-lab run --mock FILE -- CMD`.";
/** In a block, blank space at the edges would depend on what follows, and an editor may trim it. A bare << merges. */
const NEEDS_QUOTES = /^<<$|^\s|[^\S\n]$|\s\n$|[^\S\n]\n/;

/** A recording is saved after every call, and nearly all of its entries are the objects that they were. */
const rendered = { yaml: new WeakMap<object, string>(), json: new WeakMap<object, string>() };

/** The text of a mock file. In YAML, the lines of `heading` come first, as comments. */
export function renderMock(document: JsonObject, format: MockFormat, heading?: string[]): string {
  const members = Object.entries(document).filter(([, value]) => value !== undefined);
  if (format === "yaml") {
    const isReplay = document.conversations !== undefined;
    const notes = (heading ?? [isReplay ? REPLAY_HEADING : HEADING]).map((line) => `# ${line}\n`).join("");
    if (isReplay) return notes + yamlOf(Object.fromEntries(members), shorten).replace(/^(?=\w+:$)/gm, "\n");
    return notes + members.map(yamlMember).join("");
  }
  return `{\n${members.map(jsonMember).join(",\n")}\n}\n`;
}

function yamlMember([key, value]: [string, unknown]): string {
  if (!isList(value)) return yamlOf({ [key]: value });
  const entry = (item: JsonObject): string => yamlOf({ list: [item] }).slice("list:\n".length);
  return `\n${key}:\n${value.map((item) => cached(rendered.yaml, item, entry)).join("")}`;
}

/** No folding and no anchors, so that an edit changes one place. Quotes also suit readers of YAML 1.1. */
function yamlOf(value: JsonObject, edit?: (document: Document) => void): string {
  const exact = (_: unknown, item: unknown): unknown => magnitudeOf(item) ?? item;
  const document = new Document(withinDepth(value), exact, {
    aliasDuplicateObjects: false,
    compat: "yaml-1.1",
  });
  visit(document, {
    Scalar(_, node): void {
      if (typeof node.value === "string" && NEEDS_QUOTES.test(node.value)) node.type = "QUOTE_DOUBLE";
    },
  });
  edit?.(document);
  return document.toString({ lineWidth: 0, doubleQuotedAsJSON: true });
}

function jsonMember([key, value]: [string, unknown]): string {
  if (!isList(value)) return `  "${key}": ${JSON.stringify(withinDepth(value, 1))}`;
  const entry = (item: JsonObject): string =>
    `    ${JSON.stringify(withinDepth(item, 2), null, 2).replaceAll("\n", "\n    ")}`;
  return `  "${key}": [\n${value.map((item) => cached(rendered.json, item, entry)).join(",\n")}\n  ]`;
}

/** A trace may nest deeper than a mock file can be loaded. `above` counts the file's levels around the value. */
function withinDepth(value: unknown, above = 0): unknown {
  const room = DEFAULT_MAX_DEPTH - 1 - above;
  if (!isDeeperThan(value, room)) return value;
  if (room === 0) return `[left out: it nests deeper than ${DEFAULT_MAX_DEPTH} levels]`;
  const members = Object.entries(value!).map(([key, member]) => [key, withinDepth(member, above + 1)]);
  return Array.isArray(value) ? members.map(([, member]) => member) : Object.fromEntries(members);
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
