import assert from "node:assert/strict";
import { toolMessageText } from "./tool-message.ts";

const text = (value) => ({ type: "text", text: value });
const image = { type: "image", mimeType: "image/png", data: "AAAA" };

for (
  const [name, result, expected] of [
    ["text, without its structured copy", { content: [text("a"), text("b")], structuredContent: {} }, "a\nb"],
    [
      "an image",
      { content: [image], structuredContent: [1] },
      "[image, image/png: not shown]",
    ],
    [
      "a resource",
      { content: [{ type: "resource", resource: { uri: "x://a", text: "hi" } }] },
      "[resource, x://a]\nhi",
    ],
    [
      "a link",
      { content: [{ type: "resource_link", name: "a", uri: "x://a" }] },
      "[resource_link, a, x://a]",
    ],
    ["an error", { content: [text("No such year")], isError: true }, "Error: No such year"],
    ["nothing", {}, "(The tool returned no content.)"],
  ]
) {
  Deno.test(`the model can read a result of ${name}`, () => assert.equal(toolMessageText(result), expected));
}
