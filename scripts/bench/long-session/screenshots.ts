import { asArray, asObject, type JsonObject } from "../../../base/json.ts";

const TYPE = "image/png";

/** Puts each image with its tool result, the way that agents do on that API. */
export function withScreenshots(api: string, body: JsonObject, images: string[]): JsonObject {
  if (images.length === 0) return body;
  const key = ["messages", "input", "contents"].find((name) => name in body)!;
  let next = 0;
  const history = asArray(body[key]).map(asObject).flatMap((item) => {
    const shown = next < images.length ? SHOW[api]!(item, images[next]!) : undefined;
    if (shown) next++;
    return shown ?? item;
  });
  return { ...body, [key]: history };
}

/** Undefined for an item of the history that is no tool result. */
const SHOW: Record<string, (item: JsonObject, data: string) => JsonObject[] | undefined> = {
  // A tool message cannot hold an image here.
  chat: (item, data) =>
    item.role === "tool"
      ? [item, {
        role: "user",
        content: [{ type: "image_url", image_url: { url: `data:${TYPE};base64,${data}` } }],
      }]
      : undefined,
  responses(item, data) {
    if (item.type !== "function_call_output") return;
    const image = { type: "input_image", image_url: `data:${TYPE};base64,${data}` };
    return [{ ...item, output: [{ type: "input_text", text: item.output }, image] }];
  },
  messages(item, data) {
    const result = asObject(asArray(item.content)[0]);
    if (result.type !== "tool_result") return;
    const image = { type: "image", source: { type: "base64", media_type: TYPE, data } };
    return [{ ...item, content: [{ ...result, content: [{ type: "text", text: result.content }, image] }] }];
  },
  gemini(item, data) {
    const [part] = asArray(item.parts);
    if (asObject(part).functionResponse) {
      return [{ ...item, parts: [part, { inlineData: { mimeType: TYPE, data } }] }];
    }
  },
  ollama: (item, data) => item.role === "tool" ? [{ ...item, images: [data] }] : undefined,
};
