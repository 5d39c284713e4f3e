import {
  Composer,
  type CST,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  type Node,
  type Pair,
  Parser,
  type YAMLMap,
} from "yaml";
import { type DataFile, dataFile, placesIn } from "./data-file.ts";
import { UserError } from "./errors.ts";
import { noteDigits } from "./exact-json.ts";
import { DEFAULT_MAX_DEPTH, isObject } from "./json.ts";
import { didYouMean, formatBytes, oneLine, quote } from "./text.ts";

/** How much text aliases may add to a file. */
const MAX_ALIASED_BYTES = 16 * 2 ** 20;
const TOO_DEEP = `it nests deeper than the limit of ${DEFAULT_MAX_DEPTH} levels.`;

const REMEDIES: Record<string, string> = {
  TAB_AS_INDENT: "Indent with spaces.",
  BAD_INDENT: "Line it up with the entries beside it, and close any open bracket.",
  BLOCK_AS_IMPLICIT_KEY: 'Check the indentation, and put text that holds ": " in quotes.',
  BAD_SCALAR_START: "Put the text in quotes.",
  BAD_DQ_ESCAPE: "Use single quotes, in which a backslash is plain text.",
};

type Fail = (offset: number, problem: string) => never;

/** Reads one YAML 1.2 document that holds only what JSON can. */
export function parseYamlFile(text: string, name: string): DataFile {
  const place = placesIn(name, text);
  const fail: Fail = (offset, problem) => {
    throw new UserError(`Cannot load ${place(offset)}: ${problem}`);
  };
  const options = { uniqueKeys: false, schema: "core", resolveKnownTags: false };
  const [first, second] = new Composer(options).compose(tokensOf(text, fail), true, text.length);
  const { contents, errors: [error] } = first!;
  if (second && !error) fail(second.range[0], "a second document starts here. Give it its own file.");
  if (error) {
    const noBreak = text.slice(...error.pos).indexOf(":\u00a0");
    if (noBreak !== -1) fail(error.pos[0] + noBreak + 1, "this is a no-break space. Type a plain one.");
    const remedy = REMEDIES[error.code] ?? "Check the indentation and the quotes.";
    fail(error.pos[0], `this is not YAML (${oneLine(error.message, 200)}). ${remedy}`);
  }
  if (contents === null) fail(0, "the file is empty. Expected YAML.");
  return dataFile(toJson(contents, fail), (path) => place(offsetOf(nodeAt(contents, path))));
}

/** The library would build all of a deep nest, and then overflow the stack. */
function* tokensOf(text: string, fail: Fail): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text.replace(/\r(?!\n)/g, "\n"))) {
    yield* parser.next(lexeme);
    // The stack also holds the document and a scalar. The conversion makes the exact check.
    if (parser.stack.length > DEFAULT_MAX_DEPTH + 3) fail(parser.offset, TOO_DEEP);
  }
  yield* parser.end();
}

/** The library's own conversion limits how often an anchor is used, not how much that adds. */
function toJson(root: unknown, fail: Fail): unknown {
  const anchors = new Map<string, { value: unknown; bytes: number; height: number } | "open">();
  let [bytes, aliasedBytes, deepest] = [0, 0, 0];

  function reach(depth: number, node: unknown): void {
    deepest = Math.max(deepest, depth);
    if (depth > DEFAULT_MAX_DEPTH) fail(offsetOf(node), TOO_DEEP);
  }

  function convert(node: unknown, depth: number): unknown {
    if (isAlias(node)) return aliased(node.source, node, depth);
    if (!isNode(node) || !node.anchor) return plain(node, depth);
    const [bytesBefore, deepestBefore] = [bytes, deepest];
    anchors.set(node.anchor, "open");
    deepest = depth;
    const value = plain(node, depth);
    anchors.set(node.anchor, { value, bytes: bytes - bytesBefore, height: deepest - depth });
    deepest = Math.max(deepest, deepestBefore);
    return value;
  }

  function aliased(name: string, node: Node, depth: number): unknown {
    const anchor = anchors.get(name);
    if (anchor === "open") {
      return fail(offsetOf(node), `the alias *${name} is inside its own anchor. Remove it.`);
    }
    if (!anchor) {
      const hint = didYouMean(name, anchors.keys()) || " Put text that starts with * in quotes.";
      return fail(offsetOf(node), `there is no anchor &${name} above this alias.${hint}`);
    }
    bytes += anchor.bytes;
    if ((aliasedBytes += anchor.bytes) > MAX_ALIASED_BYTES) {
      fail(
        offsetOf(node),
        `its aliases expand past the limit of ${formatBytes(MAX_ALIASED_BYTES)}. Use fewer.`,
      );
    }
    reach(depth + anchor.height, node);
    return anchor.value;
  }

  function plain(node: unknown, depth: number): unknown {
    reach(depth, node);
    bytes += 4;
    if (isSeq(node)) {
      const list = node.items.map((item) => convert(item, depth + 1));
      node.items.forEach((item, i) => noteDigits(list, i, list[i], sourceOf(item)));
      return list;
    }
    if (isMap(node)) return object(node, depth + 1);
    const value = isScalar(node) ? node.value : null;
    if (typeof value === "number" && !Number.isFinite(value)) {
      fail(offsetOf(node), "JSON has no such number. Put it in quotes.");
    }
    bytes += String(value).length;
    return value;
  }

  function object(map: YAMLMap, depth: number): unknown {
    const own = new Map<string, unknown>();
    const merged: [string, unknown][][] = [];
    for (const pair of map.items) {
      const key = convert(pair.key, depth);
      const value = convert(pair.value, depth);
      if (typeof key === "object" && key !== null) {
        fail(offsetOf(pair.key), "a key must be text. Put a value that starts with {{ in quotes.");
      }
      const name = keyOf(pair) ?? String(key);
      if (isMergeKey(pair) && [value].flat().every(isObject)) {
        merged.push(...[value].flat().map((source) => Object.entries(source as object)));
      } else if (own.has(name)) {
        fail(offsetOf(pair.key), `${quote(name)} appears twice in one object. Keep only one.`);
      } else own.set(name, value);
    }
    const whole = Object.fromEntries([...merged.reverse().flat(), ...own]);
    for (const pair of map.items) {
      const name = keyOf(pair) ?? "";
      noteDigits(whole, name, own.get(name), sourceOf(pair.value));
    }
    return whole;
  }

  return convert(root, 0);
}

/** In quotes, or tagged as text, `<<` is a key like any other. */
function isMergeKey({ key }: Pair): boolean {
  return isScalar(key) && key.source === "<<" && key.type === "PLAIN" && !key.tag?.endsWith(":str");
}

/** As written, so that the key `007` is not `7`. */
function keyOf({ key }: Pair): string | undefined {
  return sourceOf(key);
}

function sourceOf(node: unknown): string | undefined {
  return isScalar(node) ? node.source : undefined;
}

function nodeAt(root: unknown, path: readonly PropertyKey[]): unknown {
  let node = root;
  for (const key of path) {
    const pair = isMap(node) ? node.items.find((item) => keyOf(item) === String(key)) : undefined;
    const child = isSeq(node) ? node.items[Number(key)] : pair?.value;
    if (!isNode(child)) break;
    node = child;
  }
  return node;
}

function offsetOf(node: unknown): number {
  return isNode(node) ? node.range?.[0] ?? 0 : 0;
}
