import type { JsonObject } from "../../base/json.ts";
import type { Prompt } from "../../mcp/catalog.ts";
import { IMAGE, resourceBlock, textBlock } from "./blocks.ts";
import { form } from "./questions.ts";

export const PROMPTS: Prompt[] = [
  {
    definition: { name: "test_simple_prompt", description: "One line of text." },
    get: () => fromUser(textBlock("This is a simple prompt for testing.")),
  },
  {
    definition: {
      name: "test_prompt_with_arguments",
      description: "Repeats its two arguments.",
      arguments: [{ name: "arg1", required: true }, { name: "arg2", required: true }],
    },
    completions: { arg1: ["paris", "park", "party", "test"] },
    get: ({ arg1, arg2 }) => fromUser(textBlock(`Prompt with arguments: arg1='${arg1}', arg2='${arg2}'`)),
  },
  {
    definition: {
      name: "test_prompt_with_embedded_resource",
      description: "Embeds a resource under the given URI.",
      arguments: [{ name: "resourceUri", required: true }],
    },
    get: ({ resourceUri }) =>
      fromUser(
        resourceBlock(resourceUri!, "Embedded resource content for testing."),
        textBlock("Please process the embedded resource above."),
      ),
  },
  {
    definition: { name: "test_prompt_with_image", description: "An image and a line of text." },
    get: () => fromUser(IMAGE, textBlock("Please analyze the image above.")),
  },
  {
    definition: { name: "test_input_required_result_prompt", description: "Asks the user for its context." },
    async get(_, context) {
      const { user_context: answer } = await context.ask({
        user_context: form("What context should the prompt use?", { context: { type: "string" } }),
      });
      return fromUser(textBlock(`Use this context: ${JSON.stringify(answer.content ?? {})}`));
    },
  },
];

function fromUser(...blocks: JsonObject[]): { messages: JsonObject[] } {
  return { messages: blocks.map((content) => ({ role: "user", content })) };
}
