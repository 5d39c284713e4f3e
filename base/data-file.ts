import { isUtf8 } from "node:buffer";
import { findNodeAtLocation, type Node, parseTree, printParseErrorCode, visit } from "jsonc-parser";
import { readCappedBytes } from "./body.ts";
import { reasonOf, UserError } from "./errors.ts";
import { noteDigits } from "./exact-json.ts";
import { DEFAULT_MAX_DEPTH, formatPath, type JsonObject, valueAt } from "./json.ts";
import { firstFence, unfenced } from "./markdown-fence.ts";
import { formatBytes, oneLine, quote } from "./text.ts";

export interface DataFile {
  value: unknown;
  /** `file:line:col` of the value at a path, or of its nearest parent where it is absent. */
  locate(path: readonly PropertyKey[]): string;
  /** `Cannot load file:line:col: problem`, for the caller to throw. */
  error(path: readonly PropertyKey[], problem: string): UserError;
}

/** Deno does not open this path without -A, so readers take the stream itself. */
export const STDIN_PATH = "/dev/stdin";

export const NOT_UTF8 = "this is not UTF-8 text. Save the file as UTF-8";

const DEFAULT_MAX_FILE_BYTES = 64 * 2 ** 20;
const JSONC = { allowTrailingComma: true };

/** Reads JSON as people save it (with comments, trailing commas, a byte order mark, as UTF-16), or YAML. */
export async function readDataFile(path: string, maxBytes?: number): Promise<DataFile> {
  return await parseJsonOrYaml(await readTextFile(path, maxBytes), path);
}

/** A fence's language or the name's ending says which it is. Without either, as for a pipe, the first character does. */
export async function parseJsonOrYaml(saved: string, name: string): Promise<DataFile> {
  const { text, language } = unfenced(saved) ?? { text: saved, language: "" };
  const label = /^(ya?ml|json\w?)$/i.test(language) ? `.${language}` : name;
  const isYaml = /\.ya?ml$/i.test(label) || (!/\.(json\w?|har)$/i.test(label) && /^\s*[-#%\w]/.test(text));
  try {
    return isYaml ? (await import("./yaml-file.ts")).parseYamlFile(text, name) : parseDataFile(text, name);
  } catch (error) {
    const fence = firstFence(text);
    if (fence === -1) throw error;
    throw new UserError(
      `Cannot load ${
        placesIn(name, text)(fence)
      }: this is a Markdown fence, and the file is not one closed block. ` +
        "Keep only the JSON or YAML inside it.",
    );
  }
}

export function dataFile(value: unknown, locate: DataFile["locate"]): DataFile {
  return {
    value,
    locate,
    error: (path, problem) => new UserError(`Cannot load ${locate(path)}: ${problem}`),
  };
}

/** An error that shows the value at a path, and says what is wrong with it. */
export function valueError(file: DataFile, path: readonly PropertyKey[], problem: string): UserError {
  const value = valueAt(file.value, path);
  const found = value === undefined ? "missing" : quote(value);
  return file.error(path, `${formatPath(path) || "the content"} is ${found}: ${problem}.`);
}

export function parseDataFile(text: string, name: string): DataFile {
  if (text.trim() === "") throw new UserError(`Cannot load ${name}:1:1: the file is empty. Expected JSON.`);
  const place = placesIn(name, text);
  const value = parse(text, (offset, problem) => {
    throw new UserError(`Cannot load ${place(offset)}: ${problem}`);
  });
  // The tree costs several times the text, and only errors need it.
  let tree: Node | undefined;
  function locate(path: readonly PropertyKey[]): string {
    let node = tree ??= parseTree(text, [], JSONC);
    for (const key of path) {
      const child = node && findNodeAtLocation(node, [node.type === "array" ? Number(key) : String(key)]);
      if (child === undefined) break;
      node = child;
    }
    return place(node?.offset ?? 0);
  }
  return dataFile(value, locate);
}

/** The text of a file, which is UTF-8 unless a byte order mark says UTF-16. */
export async function readTextFile(path: string, maxBytes = DEFAULT_MAX_FILE_BYTES): Promise<string> {
  const bytes = await readBytes(path, maxBytes).catch((error) => {
    throw new UserError(`Cannot load ${path}: ${whyUnreadable(error)}.`);
  });
  if (bytes === undefined) {
    throw new UserError(`Cannot load ${path}: it is larger than the limit of ${formatBytes(maxBytes)}.`);
  }
  const text = (await import("@exodus/bytes/encoding-lite.js")).legacyHookDecode(bytes);
  // Valid UTF-8 may hold U+FFFD as a character of its own.
  const bad = text.search(isUtf8(bytes) ? /\0/ : /[\0\uFFFD]/);
  if (bad !== -1) throw new UserError(`Cannot load ${placesIn(path, text)(bad)}: ${NOT_UTF8}.`);
  return text;
}

async function readBytes(path: string, maxBytes: number): Promise<Uint8Array | undefined> {
  if (path === STDIN_PATH) return await readCappedBytes(Deno.stdin.readable, maxBytes);
  using file = await Deno.open(path);
  const info = await file.stat();
  if (info.isDirectory) throw new Error("it is a folder, not a file");
  // A pipe has no size, so the limit is also held while reading.
  return info.size > maxBytes ? undefined : await readCappedBytes(file.readable, maxBytes);
}

export function whyUnreadable(error: unknown): string {
  return error instanceof Deno.errors.NotFound ? "there is no such file. Check the path" : reasonOf(error);
}

const SYNTAX_PROBLEMS: Record<string, string> = {
  InvalidSymbol: "expected text in straight double quotes, a number, true, false, null or JSON punctuation",
  InvalidNumberFormat: "this is not a JSON number",
  UnexpectedEndOfNumber: "this is not a JSON number",
  PropertyNameExpected: "expected a name in double quotes",
  ValueExpected: "expected a value",
  ColonExpected: 'expected ":"',
  CommaExpected: "expected a comma before this",
  CloseBraceExpected: 'expected "}"',
  CloseBracketExpected: 'expected "]"',
  EndOfFileExpected: "expected the end of the file, which holds one JSON value",
  UnexpectedEndOfComment: "this comment is never closed",
  UnexpectedEndOfString: "this string is not closed on its line. Write a line break as \\n",
  InvalidUnicode: "this string has a \\u without four hex digits",
  InvalidEscapeCharacter: "this string has an unknown escape. Write a backslash as \\\\",
  InvalidCharacter: "this string holds a raw tab or control character. Write a tab as \\t",
};

/** The library's own `parse` reads on after an error, has no depth limit, and loses repeated keys silently. */
function parse(text: string, fail: (offset: number, problem: string) => never): unknown {
  const root: unknown[] = [];
  const open: (JsonObject | unknown[])[] = [];
  let key = "";
  function add(value: unknown): void {
    const parent = open.at(-1) ?? root;
    if (Array.isArray(parent)) parent.push(value);
    else if (key !== "__proto__") parent[key] = value;
    else Object.defineProperty(parent, key, { value, enumerable: true, writable: true, configurable: true });
  }
  function begin(container: JsonObject | unknown[], offset: number): void {
    add(container);
    if (open.push(container) > DEFAULT_MAX_DEPTH) {
      fail(offset, `it nests deeper than the limit of ${DEFAULT_MAX_DEPTH} levels.`);
    }
  }
  visit(text, {
    onObjectBegin: (offset) => begin({}, offset),
    onArrayBegin: (offset) => begin([], offset),
    onObjectEnd: () => open.pop(),
    onArrayEnd: () => open.pop(),
    onLiteralValue(value, offset, length): void {
      const parent = open.at(-1) ?? root;
      if (typeof value === "number") {
        noteDigits(
          parent,
          Array.isArray(parent) ? parent.length : key,
          value,
          text.slice(offset, offset + length),
        );
      }
      add(value);
    },
    onObjectProperty(name, offset): void {
      if (Object.hasOwn(open.at(-1) ?? root, name)) {
        fail(offset, `${quote(name)} appears twice in one object. Keep only one.`);
      }
      key = name;
    },
    onError(code, offset, length): void {
      const found = length === 0 ? "the end of the file" : showToken(text.slice(offset, offset + length));
      fail(offset, `${SYNTAX_PROBLEMS[printParseErrorCode(code)] ?? "this is not JSON"} (found ${found}).`);
    },
  }, JSONC);
  return root[0];
}

/** A no-break space pasted from a web page would otherwise look like nothing at all. */
function showToken(token: string): string {
  if (!/^[\p{Z}\p{C}]/u.test(token)) return oneLine(token, 40);
  return `the invisible character U+${token.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`;
}

/** Turns offsets into `name:line:col`. The lines are found once, since a file may be asked for every entry. */
export function placesIn(name: string, text: string): (offset: number) => string {
  let starts: number[] | undefined;
  return (offset) => {
    starts ??= [0, ...text.matchAll(/\r\n?|\n/g).map((end) => end.index + end[0].length)];
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (starts[middle]! <= offset) low = middle;
      else high = middle - 1;
    }
    return `${name}:${low + 1}:${offset - starts[low]! + 1}`;
  };
}
