import { nestsDeeperThan, tryParse } from "../../base/json.ts";

const JSON_START = /^\s*(?:["[{]|-?\d|true|false|null)/;
const MAX_CHARS = 2 ** 20;
const MAX_DEPTH = 50;
const TOKEN =
  /"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|-?\d[\d.]*(?:e[-+]?\d+)?|[A-Za-z_$][\w$]*(?:\s*[:=])?|,\s*(?=[\]}])/g;
const WORDS = new Map([["True", "true"], ["False", "false"], ["None", "null"]]);

/** JSON that is small and shallow enough to walk. */
export function jsonIn(text: string): unknown {
  // Most texts are prose, and a parse that fails costs far more than this look.
  if (text.length > MAX_CHARS || !JSON_START.test(text)) return undefined;
  return nestsDeeperThan(text, MAX_DEPTH) ? undefined : tryParse(text);
}

/** The value of a Python or JavaScript literal, where `key=` reads as a key. Undefined for anything computed. */
export function literalIn(source: string): unknown {
  if (source.length > MAX_CHARS) return undefined;
  return jsonIn(source.replace(TOKEN, (token) => {
    if (token[0] === ",") return "";
    if (token[0] === '"' || token[0] === "'") return asJsonString(token);
    return /[:=]$/.test(token) ? `"${token.slice(0, -1).trim()}":` : WORDS.get(token) ?? token;
  }));
}

/** What stands between the bracket at `start` and its partner. */
export function bracketed(source: string, start: number): string | undefined {
  const token = /"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?|\/\/.*|[()[\]{}]/g;
  token.lastIndex = start;
  let depth = 0;
  for (const { 0: found, index } of source.matchAll(token)) {
    if ("([{".includes(found)) depth++;
    else if (")]}".includes(found) && --depth === 0) return source.slice(start + 1, index);
  }
}

function asJsonString(quoted: string): string {
  const inner = quoted.slice(1, -1).replace(/\\.|"/g, (found) => {
    if (found === '"') return '\\"';
    return found === "\\'" ? "'" : found === "\\x" ? "\\u00" : found;
  });
  return `"${inner}"`;
}
