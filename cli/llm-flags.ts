import { speaksAnthropic } from "../mock/server/llm/ask.ts";
import type { LabSettings } from "../settings.ts";
import { readKey } from "./model-flags.ts";

/** Each provider's variable is read only for an endpoint that speaks its API. */
export function llmKey({ llmApiKey, model }: LabSettings, variable: string | undefined): string | undefined {
  if (llmApiKey !== undefined) return llmApiKey;
  if (variable !== undefined || !speaksAnthropic(model)) return readKey(variable);
  return Deno.env.get("ANTHROPIC_API_KEY")?.trim() || undefined;
}
