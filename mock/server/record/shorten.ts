import { Alias, type Document, isCollection, isMap, isScalar, isSeq, type Scalar, visit } from "yaml";

/** What is seldom edited, or reads best on one line. */
const ON_ONE_LINE = [
  "arguments",
  "inputSchema",
  "outputSchema",
  "annotations",
  "structuredContent",
  "_meta",
  "execution",
];
/** A text this long is written once. */
const LONG_TEXT = 1000;
/** Half of what aliases may add to a mock file. */
const MAX_ALIASED = 8 * 2 ** 20;

/** Shortens a recording of both wires, in which a result stands in a rule and again in a conversation. */
export function shorten(document: Document): void {
  const first = new Map<string, Scalar>();
  let [anchors, aliased] = [0, 0];
  visit(document, {
    Pair(_, { key, value }): void {
      const name = isScalar(key) ? String(key.value) : "";
      const isNames = name === "tools" && isSeq(value) && !value.items.some(isMap);
      if (isCollection(value) && (isNames || ON_ONE_LINE.includes(name))) value.flow = true;
    },
    Scalar(place, node, path): Alias | undefined {
      const { value } = node;
      if (typeof value !== "string" || place === "key") return;
      // A line break would spread a value that is on one line over several.
      if (value.includes("\n") && path.some((parent) => isCollection(parent) && parent.flow)) {
        node.type = "QUOTE_DOUBLE";
      }
      if (value.length < LONG_TEXT) return;
      const known = first.get(value);
      if (!known) return void first.set(value, node);
      if ((aliased += 3 * value.length) > MAX_ALIASED) return;
      return new Alias(known.anchor ??= `text${++anchors}`);
    },
  });
}
