import { isDeepStrictEqual } from "node:util";
import { asObject, asString, isObject, spelled } from "../../base/json.ts";
import { jsonIn } from "./literals.ts";
import { withoutContext } from "./prompt.ts";

export interface Unwrapped {
  text: string;
  /** A wrapper marks it as a failure. */
  isError?: true;
}

const MAX_LAYERS = 6;
const VALUE_KEYS = ["output", "result", "return_value", "response", "content"];
const BLOCK_TYPE =
  /^(?:(?:input_|output_)?(?:text|image|audio|file)|image-data|media|resource|resource_link)$/;
/** A few lines on how a run went, down to one that says "Output:". */
const RUN_HEADER = /^(?:[A-Z].{0,60}\n){0,3}Wall time.{0,40}\n(?:[A-Z].{0,60}\n){0,3}Output:\s*/;
const ELEMENT = /^<([a-z]+(?:[-_][a-z]+){1,4})>([^]*)<\/\1>$/;

/** What the tool said, without the layers that a client put around it on the way to the model. */
export function unwrapResult(text: string): Unwrapped {
  const result: Unwrapped = { text };
  for (let layer = 0; layer < MAX_LAYERS; layer++) {
    const whole = result.text.trim();
    const inner = fromText(whole) ?? fromJson(jsonIn(whole)) ?? withoutCopy(whole);
    if (!inner) break;
    Object.assign(result, inner);
  }
  return result;
}

function marked(text: string, failed: boolean): Unwrapped {
  return failed ? { text, isError: true } : { text };
}

function fromText(text: string): Unwrapped | undefined {
  const header = RUN_HEADER.exec(text)?.[0];
  if (header) return marked(text.slice(header.length), /\bfailed\b/.test(header));
  const [, tag, inner] = ELEMENT.exec(text) ?? [];
  if (tag && !inner!.includes(`</${tag}>`) && /context|result|output|error|response/.test(tag)) {
    return marked(inner!.trim(), tag.includes("error"));
  }
  const bare = /reminder>$/.test(text) ? withoutContext(text).trim() : text;
  return bare === text ? undefined : { text: bare };
}

function fromJson(value: unknown): Unwrapped | undefined {
  if (typeof value === "string") return value ? { text: value } : undefined;
  const blocks = textOfBlocks([value].flat());
  if (blocks !== undefined) return { text: blocks };
  if (!isObject(value)) return undefined;
  const { content, structuredContent, isError, type } = value;
  const keys = Object.keys(value);
  if (Array.isArray(content)) {
    const said = textOfBlocks(content);
    if (said !== undefined || (content.length === 0 && (structuredContent || isError !== undefined))) {
      return marked(said || (structuredContent ? spelled(structuredContent) : ""), isError === true);
    }
  }
  if (
    keys.length === 2 && "value" in value && /^(?:error-)?(?:text|json|content)$/.test(spelled(type ?? ""))
  ) {
    return marked(spelled(value.value), spelled(type).startsWith("error"));
  }
  return keys.length === 1 && VALUE_KEYS.includes(keys[0]!) ? { text: spelled(value[keys[0]!]) } : undefined;
}

/** Some servers send a list as one block for each item. */
function textOfBlocks(blocks: unknown[]): string | undefined {
  const isBlock = (block: unknown): boolean => BLOCK_TYPE.test(asString(asObject(block).type) ?? "");
  if (!blocks.every(isBlock)) return undefined;
  const texts = blocks.map(asObject).flatMap(({ text, resource }) =>
    asString(text ?? asObject(resource).text) ?? []
  );
  if (texts.length === 0) return undefined;
  return texts.length > 1 && texts.every((text) => isObject(jsonIn(text))) ? `[${texts}]` : texts.join("\n");
}

/** The structured content on one line, and then the text that says the same. */
function withoutCopy(text: string): Unwrapped | undefined {
  const end = text.indexOf("\n");
  const structured = end > 0 ? jsonIn(text.slice(0, end)) : undefined;
  if (!isObject(structured)) return undefined;
  const rest = text.slice(end + 1);
  const said = jsonIn(rest) ?? rest;
  return [structured, ...Object.values(structured)].some((form) => isDeepStrictEqual(form, said))
    ? { text: rest }
    : undefined;
}
