import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";

/** A result's `content` as the text of a tool message, which is all that Chat Completions lets one hold. */
export function toolMessageText(result: JsonObject): string {
  const blocks = asArray(result.content).map(asObject);
  const parts = blocks.map(blockText).filter((text) => text !== "");
  const text = parts.join("\n") || "(The tool returned no content.)";
  // The message has no flag for an error, so its text has to say it.
  return result.isError === true && !/^error\b/i.test(text) ? `Error: ${text}` : text;
}

function blockText(block: JsonObject): string {
  if (typeof block.text === "string") return block.text;
  const { uri, name, description, mimeType, text } = { ...block, ...asObject(block.resource) };
  const about = [block.type, name, uri, mimeType, description].filter(asString).join(", ");
  if (typeof text === "string") return `[${about}]\n${text}`;
  return block.type === "resource_link" ? `[${about}]` : `[${about || "content"}: not shown]`;
}
