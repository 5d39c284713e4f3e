// A result often says the same thing twice, as text and as structured content, and an edit may reach only one.
import {
  asArray,
  asObject,
  DEFAULT_MAX_DEPTH,
  isObject,
  type JsonObject,
  nestsDeeperThan,
  sortedJson,
  tryParse,
} from "../../../base/json.ts";
import { parseExact } from "../../../base/exact-json.ts";
import { resultText } from "../../../trace/mcp-messages.ts";
import { REDACTED } from "../../../trace/redact.ts";
import { describeDifference, differences, literal } from "../match.ts";

/** Where servers put a text that they also give as structured content. */
const TEXT_FIELDS = ["result", "content", "text", "message", "output"];

/** Whether the text, or each of its blocks, spells the structured content or one of its fields. */
export function textMirrorsStructure(result: JsonObject): boolean {
  const { structuredContent: structure, content } = result;
  if (structure == null) return false;
  const texts = asArray(content).map((block) => asObject(block).text).filter((text) =>
    typeof text === "string"
  );
  const readings = [content, resultText(result), texts, texts.map(read), ...texts, ...texts.map(read)].map(
    spelling,
  );
  const fields = Object.values(asObject(structure));
  return [structure, ...fields].some((part) => readings.includes(spelling(part)));
}

/** How the two differ, where they are meant to be the same. `mirrored` says that the tool's other results are. */
export function disagreementIn(result: JsonObject, mirrored: boolean): string | undefined {
  const { structuredContent: structure } = result;
  const text = resultText(result);
  if (structure == null || text === "" || textMirrorsStructure(result)) return undefined;
  // Redaction does not treat text and JSON alike.
  if (text.includes(REDACTED)) return undefined;
  const data = read(text);
  const fields = Object.entries(asObject(structure));
  const isData = isObject(data) || Array.isArray(data);
  const wrapper = fields.find(([key, value]) =>
    typeof value === "string"
      ? TEXT_FIELDS.includes(key) &&
        (fields.length === 1 ||
          (!isData && fields.every(([other, flag]) => other === key || typeof flag === "boolean")))
      : fields.length === 1 &&
        (isData ? !Object.hasOwn(data, key) : key === "result" && typeof value === typeof data)
  );
  if (!wrapper && !isData && !mirrored && !/^\s*(\{\s*"|\[\s*[{"])/.test(text)) return undefined;
  const [key, twin] = wrapper ?? [undefined, structure];
  const [first] = differences(literal(typeof twin === "string" ? text : data), twin, true, key ? [key] : []);
  return first &&
    describeDifference(first, "structuredContent").replace(": expected", ": by the text, expected");
}

function read(text: string): unknown {
  return nestsDeeperThan(text, DEFAULT_MAX_DEPTH) || tryParse(text) === undefined ? text : parseExact(text);
}

/** Serializers differ in whether they write a null. */
function spelling(value: unknown): string {
  return sortedJson(withoutNulls(value));
}

function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isObject(value)) return value;
  const given = Object.entries(value).filter(([, item]) => item !== null);
  return Object.fromEntries(given.map(([key, item]) => [key, withoutNulls(item)]));
}
