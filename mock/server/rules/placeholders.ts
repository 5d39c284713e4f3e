import { isObject, type JsonObject, valueAt } from "../../../base/json.ts";
import { didYouMean, quote } from "../../../base/text.ts";
import type { Path } from "../match.ts";

/** What `{{…}}` can name. */
export interface Values {
  arguments: JsonObject;
  tool: string;
  /** Which call of the tool this is, from 1. */
  call: number;
  /** The scenario state when the call came. */
  state: string;
}

const ROOTS = ["arguments", "tool", "call", "state"];

/** A backslash before the braces makes them plain text. */
const PLACEHOLDER = /(\\?)\{\{([^{}]*)\}\}/g;
const LONE = /^\{\{([^{}]*)\}\}$/;
const PATH = /^\w+(?:\.[^\s.[\]]+|\[\d+\])*$/;

/** A string that is one placeholder takes the value with its type. Where that is absent, its key is left out. */
export function fill(template: unknown, values: Values): unknown {
  if (Array.isArray(template)) return template.map((item) => fill(item, values) ?? null);
  if (isObject(template)) {
    const entries = Object.entries(template).map(([key, item]) => [key, fill(item, values)]);
    return Object.fromEntries(entries.filter(([, item]) => item !== undefined));
  }
  if (typeof template !== "string") return template;
  const lone = LONE.exec(template);
  return lone ? valueAt(values, pathOf(lone[1]!)) : fillText(template, values);
}

/** Values are put in once, so braces inside an argument stay text. */
export function fillText(template: string, values: Values): string {
  return template.replace(PLACEHOLDER, (whole, escaped: string, name: string) => {
    if (escaped) return whole.slice(1);
    const value = valueAt(values, pathOf(name));
    return typeof value === "string" ? value : JSON.stringify(value) ?? "";
  });
}

/** Each placeholder in a template: where it stands, and what it names. */
export function* placeholdersIn(template: unknown, path: Path = []): Generator<{ path: Path; name: string }> {
  if (typeof template === "string") {
    for (const [, escaped, name] of template.matchAll(PLACEHOLDER)) {
      if (!escaped) yield { path, name: name!.trim() };
    }
  } else if (typeof template === "object" && template !== null) {
    for (const [key, item] of Object.entries(template)) {
      yield* placeholdersIn(item, [...path, Array.isArray(template) ? Number(key) : key]);
    }
  }
}

export function placeholderProblem(name: string): string | undefined {
  const [root = "", ...rest] = pathOf(name);
  if (PATH.test(name) && (root === "arguments" || (ROOTS.includes(root) && rest.length === 0))) return;
  const guess = ROOTS.includes(root) || !root ? "" : didYouMean(root, ROOTS);
  return `${
    quote(`{{${name}}}`)
  } is no placeholder.${guess} There are {{arguments.NAME}}, {{tool}}, {{call}} ` +
    "and {{state}}. For plain braces, put a backslash before them";
}

export function pathOf(name: string): string[] {
  return name.trim().split(/[.[\]]+/).filter(Boolean);
}
