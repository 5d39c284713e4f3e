import { asArray, asObject, asString, type JsonObject } from "../../../base/json.ts";
import { clip } from "../../../base/text.ts";
import { parsedExactly } from "./fields.ts";

const MAX_SHOWN_LENGTH = 50_000;

export function resultText(result: JsonObject): string {
  return clip(textOf(result), MAX_SHOWN_LENGTH);
}

/** The text blocks where there is nothing else, with JSON indented. Otherwise the whole result. */
function textOf(result: JsonObject): string {
  const texts = asArray(result.content).map((block) => asString(asObject(block).text));
  if (texts.length === 0 || texts.includes(undefined)) return JSON.stringify(result, null, 2);
  return texts.map((text) => indented(text!)).join("\n\n");
}

function indented(text: string): string {
  const data = /^[[{]/.test(text) && text.length < MAX_SHOWN_LENGTH && parsedExactly(text);
  return data ? JSON.stringify(data, null, 2) : text;
}
