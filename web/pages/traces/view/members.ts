import { getNodeValue, type Node, parseTree } from "jsonc-parser";
import { asObject, type JsonObject } from "../../../../base/json.ts";

export type Span = [start: number, end: number];

export interface MessagePart {
  kind: "head" | "body" | "frame" | "omission" | "note";
  text: string;
  /** Of a frame: its time since the row's start. */
  ms?: number;
}

/** A member of a JSON object or an item of a list, and where it is shown. */
export interface Member {
  key: string;
  /** The keys that lead to it, such as `choices.0.delta`. */
  path: string;
  value: unknown;
  /** Its value where that is an object, and an empty one otherwise. */
  fields: JsonObject;
  parent?: Member;
  /** The whole body, event or frame that it is in. */
  root: JsonObject;
  span: Span;
  /** When its frame was sent. NaN outside a socket. */
  at: number;
}

/** JSON starts a line, as a body, an SSE event or a frame. Lines that continue it are indented. */
const JSON_START = /^(?:data: ?|\[\d[^\]\n]*\] )?(?=[{[])/gm;
const MAX_PARSED = 2 ** 23;
const MAX_DEPTH = 16;

/** A request or a reply as the page shows it, with the place of each of its pieces. */
export class ShownMessage {
  readonly text: string;
  readonly #parts: (MessagePart & { offset: number })[];
  #members?: Member[];

  constructor(parts: MessagePart[], private readonly start: number) {
    let next = 0;
    this.#parts = parts.map((part) => {
      const offset = next;
      next += part.text.length + 2;
      return { ...part, offset };
    });
    this.text = parts.map(({ text }) => text).join("\n\n");
  }

  /** In the order of the text. JSON that breaks off gives those that it has. */
  get members(): Member[] {
    return this.#members ??= this.#parts.flatMap(({ kind, text, offset, ms = NaN }) => {
      if ((kind !== "body" && kind !== "frame") || text.length > MAX_PARSED) return [];
      const starts = [...text.matchAll(JSON_START)];
      return starts.flatMap(({ index, 0: prefix }, i) => {
        const from = index + prefix.length;
        return membersOf(text.slice(from, starts[i + 1]?.index), offset + from, this.start + ms);
      });
    });
  }

  get firstLine(): Span[] {
    return this.text ? [[0, `${this.text}\n`.indexOf("\n")]] : [];
  }

  headers(...names: string[]): Span[] {
    const head = this.#parts.find(({ kind }) => kind === "head")?.text ?? "";
    const lines = head.matchAll(new RegExp(`^(?:${names.join("|")}): .*`, "gm"));
    return Array.from(lines, ({ index, 0: line }) => [index, index + line.length]);
  }

  /** The last `length` characters of a part. */
  endOf(kind: MessagePart["kind"], length = Infinity): Span[] {
    return this.#parts.filter((part) => part.kind === kind)
      .map(({ offset, text }) => [offset + Math.max(0, text.length - length), offset + text.length]);
  }
}

export function spansOf(members: (Member | undefined)[]): Span[] {
  return members.flatMap((member) => member ? [member.span] : []);
}

function membersOf(json: string, offset: number, at: number): Member[] {
  const members: Member[] = [];
  const add = (node: Node, holder: JsonObject, root: JsonObject, depth: number, parent?: Member): void => {
    for (const [index, child] of (node.children ?? []).entries()) {
      const [name, inner] = child.type === "property" ? child.children! : [undefined, child];
      if (!inner) continue;
      const key: string = name?.value ?? String(index);
      const value = holder[key];
      const span: Span = [offset + child.offset, offset + inner.offset + inner.length];
      const path = parent ? `${parent.path}.${key}` : key;
      const member = { key, path, value, fields: asObject(value), parent, root, span, at };
      members.push(member);
      if (value && depth < MAX_DEPTH) add(inner, value as JsonObject, root, depth + 1, member);
    }
  };
  try {
    const tree = parseTree(json);
    const value = tree && getNodeValue(tree);
    if (tree) add(tree, value, asObject(value), 1);
  } catch (error) {
    // The parser recurses, so JSON can be nested too deeply for it.
    if (!(error instanceof RangeError)) throw error;
  }
  return members;
}
