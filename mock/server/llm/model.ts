import { type Advice, CHAT_ADVICE } from "../../../base/advice.ts";
import { UserError } from "../../../base/errors.ts";
import { oneLine } from "../../../base/text.ts";
import { type Model, openModel } from "../../../wires/client/model.ts";
import { checkKey } from "../../../wires/client/send.ts";
import type { ChatMessage } from "../../../wires/client/types.ts";
import { baseUrl, wireAt } from "../../../wires/client/url.ts";
import type { Wire } from "../../../wires/wire.ts";
import { DEFAULT_WIRE } from "../../../wires/wires.ts";

export interface LlmEndpoint {
  /** An OpenAI-compatible endpoint, or the whole URL of another API's requests. Default: Anthropic. */
  url?: string;
  name?: string;
  apiKey?: string;
}

/** Gives the text of the model's reply. Failures are `UserError`. */
export type Complete = (messages: ChatMessage[], signal: AbortSignal) => Promise<string>;

const DEFAULT = { url: "https://api.anthropic.com/v1/messages", name: "claude-haiku-4-5-20251001" };

/** `serve` lacks some flags of `chat`, and its --model-name names the mock model. */
const advice: Advice = {
  ...CHAT_ADVICE,
  nameFlag: "--llm-model",
  checkName: "Check --llm-model, and the path in --model.",
  skipList: " With --llm-model no list is needed.",
  checkKey: "Check the key, which is read from the variable that --api-key-env names " +
    "(by default OPENAI_API_KEY, or ANTHROPIC_API_KEY for Anthropic's API).",
  moreTime: "",
  keepRequest: "",
};

export function llmWire(url: string = DEFAULT.url): Wire {
  const wire = wireAt(url);
  return wire?.client ? wire : DEFAULT_WIRE;
}

/** Refuses bad settings at once, but sends nothing before the first call. */
export function completerFor({ url, name, apiKey }: LlmEndpoint): Complete {
  if (url === undefined && !apiKey) {
    throw new UserError(
      "The llm strategy needs a model. Give --model URL for an OpenAI-compatible endpoint, or set ANTHROPIC_API_KEY.",
    );
  }
  checkKey(apiKey);
  baseUrl(url ??= DEFAULT.url, advice);
  const wire = llmWire(url);
  const endpoint = { url, wire, apiKey, name: name ?? (wire === llmWire() ? DEFAULT.name : undefined) };
  let model: Model | undefined;
  return async (messages, signal) => {
    model ??= await openModel({ ...endpoint, advice }, { signal });
    const { text, refusal, finish } = await model.complete({ messages }, { signal });
    if (finish !== "length") return text || refusal;
    throw new UserError(`${oneLine(model.name, 200)} was cut off at the limit on output tokens.`);
  };
}
