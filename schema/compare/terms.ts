// Schemas in the form that the comparison works on.
import * as z from "zod";
import { asObject, type JsonObject, sortedJson } from "../../base/json.ts";
import { compile } from "../compile.ts";
import { schemaNodes } from "../nodes.ts";
import { plainSchema } from "../plain.ts";

/** Schemas that all have to hold, from one document. With none, any value fits. */
export interface Term {
  all: unknown[];
  $defs: JsonObject;
}

const UNORDERED = ["required", "enum", "type", "anyOf", "oneOf", "allOf"];
/** Zod 4 spells these formats out as a pattern too, where Zod 3 only names them. */
const SPELLED_FORMATS = new Set(
  [
    z.email(),
    z.uuid(),
    z.guid(),
    z.ipv4(),
    z.ipv6(),
    z.iso.date(),
    z.iso.time(),
    z.iso.duration(),
    z.iso.datetime(),
    z.iso.datetime({ offset: true }),
  ]
    .map((schema) => z.toJSONSchema(schema)).map(({ format, pattern }) => `${format} ${pattern}`),
);

/** A schema of any draft, less what only shows which generator wrote it. `flaws` is what could not be read. */
export function termOf(written: JsonObject): Term & { flaws: string[] } {
  const { schema, flaws } = plainSchema(JSON.parse(sortedJson(written)));
  for (const { schema: node } of schemaNodes(schema, () => true).reverse()) {
    delete node.default;
    delete node.examples;
    // Zod 4 gives every integer these bounds.
    if (node.minimum === Number.MIN_SAFE_INTEGER) delete node.minimum;
    if (node.maximum === Number.MAX_SAFE_INTEGER) delete node.maximum;
    if (SPELLED_FORMATS.has(`${node.format} ${node.pattern}`)) delete node.pattern;
    for (const keyword of UNORDERED) {
      const list = node[keyword];
      if (!Array.isArray(list)) continue;
      const keyed = list.map((item) => [sortedJson(item), item] as const);
      node[keyword] = keyed.sort(([a], [b]) => a < b ? -1 : 1).map(([, item]) => item);
    }
  }
  const { $defs, ...root } = schema;
  return { all: [root], $defs: asObject($defs), flaws: flaws.map(({ problem }) => problem) };
}

/** A schema that stands alone, with only the definitions that it uses. */
export function schemaOf({ all, $defs }: Term): JsonObject {
  return plainSchema({ allOf: all.length > 0 ? all : [true], $defs }).schema;
}

/** Equal for terms that are written alike, whatever their definitions are called. */
export function fingerprint(term: Term): string {
  return sortedJson(schemaOf(term));
}

/** Undefined where the schema does not compile or the check takes too long. */
export function testOf(term: Term): (value: unknown) => boolean | undefined {
  const { check, broken } = compile(schemaOf(term));
  return (value) => {
    try {
      const misfits = check(value);
      return broken || misfits[0]?.keyword === "timeout" ? undefined : misfits.length === 0;
    } catch {
      // Ajv's own code throws on some mixes of `anyOf` and `patternProperties`.
      return undefined;
    }
  };
}
