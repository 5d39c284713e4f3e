import { llmWire } from "../../mock/server/llm/model.ts";
import type { LabSettings } from "../../app/settings.ts";
import { readKey } from "../model-flags.ts";

/** Each provider's variable is read only for an endpoint that speaks its API. */
export function llmKey(
  { llmApiKey, model, api }: LabSettings,
  variable: string | undefined,
): string | undefined {
  if (llmApiKey !== undefined) return llmApiKey;
  return readKey(variable, llmWire(model, api));
}
