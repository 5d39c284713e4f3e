import type { JsonObject } from "../../base/json.ts";
import type { Tool } from "../../mcp/catalog.ts";
import { defineContentTool } from "../define-tool.ts";
import { AUDIO, IMAGE, resourceBlock, textBlock } from "./blocks.ts";
import { plainTool } from "./plain-tool.ts";

export const CONTENT_TOOLS: Tool[] = [
  returning("test_simple_text", "text", textBlock("This is a simple text response for testing.")),
  returning("test_image_content", "an image", IMAGE),
  returning("test_audio_content", "a sound", AUDIO),
  returning(
    "test_embedded_resource",
    "an embedded resource",
    resourceBlock("test://embedded-resource", "This is an embedded resource content."),
  ),
  returning("test_resource_link", "a link to a resource", {
    type: "resource_link",
    uri: "test://static-text",
    name: "static-text",
  }),
  returning(
    "test_multiple_content_types",
    "text, an image and an embedded resource",
    textBlock("Multiple content types test:"),
    IMAGE,
    resourceBlock("test://mixed-content-resource", '{"test":"data","value":123}', "application/json"),
  ),
  plainTool("test_error_handling", "Always fails.", () => {
    throw new Error("This tool intentionally returns an error for testing");
  }),
];

function returning(name: string, what: string, ...content: JsonObject[]): Tool {
  return defineContentTool({ name, description: `Returns ${what}.`, input: {}, run: () => ({ content }) });
}
