import { ANTHROPIC } from "./anthropic.ts";
import { GEMINI } from "./gemini.ts";
import { OPENAI } from "./openai.ts";
import type { ProviderRules } from "./rules.ts";

/** Whose rules for tools the lab knows. */
export const PROVIDERS = { openai: OPENAI, anthropic: ANTHROPIC, gemini: GEMINI } satisfies Record<
  string,
  ProviderRules
>;

export type Provider = keyof typeof PROVIDERS;

export const PROVIDER_NAMES = Object.keys(PROVIDERS) as Provider[];

/** Gateways pass a provider's refusals on, whichever API they speak. */
export function providerOfModel(model: string): Provider | undefined {
  return PROVIDER_NAMES.findLast((name) => PROVIDERS[name].models?.test(model));
}
