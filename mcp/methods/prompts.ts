import type { JsonObject } from "../../base/json.ts";
import { didYouMean, quote } from "../../base/text.ts";
import type { Call } from "../call.ts";
import type { Prompt } from "../catalog.ts";
import { invalidParams, optionalObject, requireString } from "../jsonrpc.ts";
import { fitPromptResult } from "./content.ts";

export async function getPrompt(call: Call): Promise<JsonObject> {
  const prompt = findPrompt(call, requireString(call.params, "name"));
  const args = optionalObject(call.params, "arguments");
  for (const [name, value] of Object.entries(args)) {
    if (typeof value !== "string") {
      throw invalidParams(`Argument ${quote(name)} is ${quote(value)}: expected string.`);
    }
  }
  for (const { name, required } of prompt.definition.arguments ?? []) {
    if (required && !Object.hasOwn(args, name)) throw invalidParams(`Argument ${quote(name)} is missing.`);
  }
  return fitPromptResult(call.revision, await prompt.get(args as Record<string, string>, call));
}

export function findPrompt({ server: { served } }: Call, name: string): Prompt {
  const prompt = served.prompts.get(name);
  if (!prompt) {
    throw invalidParams(`Unknown prompt: ${quote(name)}.${didYouMean(name, served.prompts.keys())}`);
  }
  return prompt;
}
