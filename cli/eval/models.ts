import { type Advice, CHAT_ADVICE } from "../../base/advice.ts";
import { UserError } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import type { Line } from "../../experiments/eval/attempt.ts";
import type { Contestant } from "../../experiments/eval/experiment.ts";
import { MOCK_MODEL } from "../../experiments/eval/lab.ts";
import { Pacer, type RetryOptions } from "../../experiments/eval/retry.ts";
import type { SuiteModel } from "../../experiments/eval/suite-schema.ts";
import { firstRepeat, type Suite } from "../../experiments/eval/suite.ts";
import { chooseWire } from "../../wires/client/apis.ts";
import { type EndpointOptions, nameIn, openModel } from "../../wires/client/model.ts";
import { baseUrl } from "../../wires/client/url.ts";
import { DEFAULT_WIRE } from "../../wires/wires.ts";
import { IN_PROCESS_URL } from "../../mock/chat/send.ts";
import { quirkOf } from "../../mock/model/models.ts";
import type { Fetch } from "../../mcp/capture.ts";
import { type ModelFlags, readKey, readModelFlags } from "../model-flags.ts";

interface Options extends RetryOptions {
  /** The mock model. */
  mock: Fetch;
  /** No request is made, so a model without a name stays without one. */
  dryRun?: boolean;
}

/** What a dry run calls a model whose name only its endpoint knows. */
export const UNNAMED = /^model \d+$/;

const OWN_URL_ADVICE: Advice = {
  ...CHAT_ADVICE,
  checkKey: "A model with its own url gets only the key in the variable that its apiKeyEnv names.",
  skipList: "",
};

/** The suite's models, or the one that the flags give. */
export async function openModels(
  flags: ModelFlags,
  suite: Suite | undefined,
  options: Options,
): Promise<Map<Contestant, Line>> {
  const own = flags.modelName === undefined ? suite?.models : undefined;
  const refusal = (index: number, key: string, problem: string): Error =>
    own ? suite!.error(["models", index, key], problem) : new UserError(`Cannot run: ${problem}`);
  if (flags.api !== undefined && own?.every(({ url, api }) => url ?? api)) {
    const key = own[0]!.url ? "url" : "api";
    throw refusal(0, key, "each model has a url or an api, so --api would do nothing. Set api in the suite.");
  }
  if (flags.model !== undefined && own?.every(({ url }) => url)) {
    throw refusal(
      0,
      "url",
      "each model has a url, so --model would do nothing. Add --model-name to replace them.",
    );
  }
  const shared = readModelFlags(flags, { url: new URL("/v1", IN_PROCESS_URL), fetch: options.mock });
  const entries = own ?? [{ name: flags.modelName }];
  const endpoints = entries.map((entry, index) =>
    endpointOf(entry, shared, flags, (key, problem) => refusal(index, key, problem))
  );
  const lines = new Map<Contestant, Line>();
  for (const [index, endpoint] of endpoints.entries()) {
    const { label, url, params }: SuiteModel = entries[index]!;
    const pacer = new Pacer(options);
    const name = endpoint.name ?? nameIn(endpoint.url, endpoint.wire!) ??
      (options.dryRun ? `model ${index + 1}` : undefined);
    const model = await pacer.send(() =>
      openModel({ ...endpoint, name, advice: url ? OWN_URL_ADVICE : undefined })
    );
    const contestant = {
      label: label ?? model.name,
      name: model.name,
      url: model.label,
      api: endpoint.wire === DEFAULT_WIRE ? undefined : endpoint.wire!.flag,
      params: { ...suite?.params, ...params },
    };
    lines.set(contestant, { model, pacer });
  }
  const labels = [...lines.keys()].map(({ label }) => label);
  const again = firstRepeat(labels);
  if (again === -1) return lines;
  throw refusal(again, "name", `two models are called ${quote(labels[again])}. Write one as {name, label}.`);
}

/** A key goes only where it was meant to: an entry with its own url gets none but the one that it names. */
function endpointOf(
  { name, url, api, apiKeyEnv }: SuiteModel,
  shared: EndpointOptions,
  flags: ModelFlags,
  refusal: (key: string, problem: string) => Error,
): EndpointOptions {
  function checked<T>(key: string, work: () => T, problem?: string): T {
    try {
      return work();
    } catch (error) {
      throw refusal(key, problem ?? (error as Error).message);
    }
  }
  const unset =
    "apiKeyEnv names no variable that is set. It takes a name such as OPENAI_API_KEY, not the key.";
  const apiKey = apiKeyEnv && checked("apiKeyEnv", () => readKey(apiKeyEnv), unset);
  if (url !== undefined) {
    const wanted = "expected a URL such as http://127.0.0.1:11434/v1, with no login in it.";
    checked("url", () => baseUrl(url), wanted);
    return {
      url,
      wire: checked("api", () => chooseWire(api, url)),
      name,
      apiKey,
      timeoutMs: shared.timeoutMs,
    };
  }
  const wire = checked("api", () => chooseWire(api ?? flags.api, flags.model));
  if (!shared.fetch) return { ...shared, wire, name, apiKey: apiKey ?? readKey(flags.apiKeyEnv, wire) };
  // The mock model answers to any name, and its results would pass for those of the real one.
  if (name !== undefined && name.split(":")[0] !== MOCK_MODEL) {
    const remedy = `Give it a url, or give --model URL. The mock model is ${MOCK_MODEL}.`;
    throw refusal("name", `the model ${quote(name)} has no endpoint. ${remedy}`);
  }
  checked("name", () => quirkOf(name ?? MOCK_MODEL, MOCK_MODEL, wire));
  return { ...shared, wire, name: name ?? MOCK_MODEL };
}
