import { type Advice, CHAT_ADVICE } from "../../../base/advice.ts";
import { UserError } from "../../../base/errors.ts";
import { oneLine } from "../../../base/text.ts";
import { chooseWire } from "../../../wires/client/apis.ts";
import { type Model, openModel } from "../../../wires/client/model.ts";
import { checkKey } from "../../../wires/client/send.ts";
import type { ChatMessage } from "../../../wires/client/types.ts";
import { baseUrl } from "../../../wires/client/url.ts";
import type { Wire } from "../../../wires/wire.ts";

export interface LlmEndpoint {
  /** Default: Anthropic. */
  url?: string;
  /** A value of `--api`. */
  api?: string;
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
  moreTime: "",
  keepRequest: "",
};

export function llmWire(url?: string, api?: string): Wire {
  const wire = chooseWire(api, url ?? (api === undefined ? DEFAULT.url : undefined));
  if (url !== undefined || wire === chooseWire(undefined, DEFAULT.url)) return wire;
  throw new UserError(`--api ${api} needs --model URL: without it, the llm strategy asks Anthropic.`);
}

/** Refuses bad settings at once, but sends nothing before the first call. */
export function completerFor({ url, api, name, apiKey }: LlmEndpoint): Complete {
  const wire = llmWire(url, api);
  if (url === undefined && !apiKey) {
    throw new UserError(
      "The llm strategy needs a model. Give --model URL, or set ANTHROPIC_API_KEY.",
    );
  }
  checkKey(apiKey);
  baseUrl(url ??= DEFAULT.url, advice);
  const endpoint = { url, wire, apiKey, name: name ?? (wire === llmWire() ? DEFAULT.name : undefined) };
  let model: Model | undefined;
  return async (messages, signal) => {
    model ??= await openModel({ ...endpoint, advice }, { signal });
    const { text, refusal, finish } = await model.complete({ messages }, { signal });
    if (finish !== "length") return text || refusal;
    throw new UserError(`${oneLine(model.name, 200)} was cut off at the limit on output tokens.`);
  };
}
