import { type Command, Option } from "commander";
import { UserError } from "../base/errors.ts";
import { quote } from "../base/text.ts";
import { API_NAMES, chooseWire } from "../wires/client/apis.ts";
import { DEFAULT_MODEL_TIMEOUT_MS, type EndpointOptions } from "../wires/client/model.ts";
import { baseUrl } from "../wires/client/url.ts";
import type { Wire } from "../wires/wire.ts";
import { DEFAULT_WIRE } from "../wires/wires.ts";
import { positiveSeconds } from "./command.ts";

export interface ModelFlags {
  model?: string;
  api?: string;
  modelName?: string;
  apiKeyEnv?: string;
  timeout: number;
}

/** A command that already has --timeout keeps the one flag for both wires, with the model's longer default. */
export function addModelFlags(command: Command): Command {
  command
    .option("--model <url>", "the model's endpoint, such as http://127.0.0.1:11434/v1")
    .addOption(
      new Option(
        "--api <name>",
        `the API to speak (default: the one whose path --model ends in, or ${API_NAMES[0]})`,
      )
        .choices(API_NAMES),
    )
    .option("--model-name <name>", "the model (default: the only one listed, or lab-model on a lab)")
    .option(
      "--api-key-env <name>",
      "the variable that holds the endpoint's key; other APIs have their own (default: OPENAI_API_KEY)",
    );
  const seconds = DEFAULT_MODEL_TIMEOUT_MS / 1000;
  const shared = command.options.find((option) => option.long === "--timeout");
  if (!shared) {
    return command.option("--timeout <seconds>", "wait this long for each answer", positiveSeconds, seconds);
  }
  shared.default(seconds);
  return command.setOptionValueWithSource("timeout", seconds, "default");
}

/** What `openModel` takes. Without --model, the endpoint is `fallback`, which is given no key. */
export function readModelFlags(
  flags: ModelFlags,
  fallback?: Pick<EndpointOptions, "url" | "fetch">,
): EndpointOptions {
  const wire = chooseWire(flags.api, flags.model);
  const common = { wire, name: flags.modelName, timeoutMs: flags.timeout * 1000 };
  if (flags.model !== undefined) {
    baseUrl(flags.model);
    return { ...common, url: flags.model, apiKey: readKey(flags.apiKeyEnv, wire) };
  }
  if (!fallback) throw new UserError("Give the model's endpoint, such as --model http://127.0.0.1:11434/v1.");
  if (flags.apiKeyEnv !== undefined) throw new UserError("--api-key-env needs --model URL.");
  return { ...common, ...fallback };
}

/** A local endpoint needs no key, so only a variable that was named has to be set. */
export function readKey(variable: string | undefined, wire: Wire = DEFAULT_WIRE): string | undefined {
  if (variable === undefined) {
    const { keyVariable, fallbackVariable } = wire.address!;
    return [keyVariable, fallbackVariable].map((name) => name && Deno.env.get(name)?.trim()).find(Boolean);
  }
  const key = /^\w+$/.test(variable) && Deno.env.get(variable)?.trim();
  if (key) return key;
  // What does not look like a variable's name may be the key itself, and is not repeated.
  throw new UserError(
    /^[A-Z_][A-Z\d_]*$/.test(variable)
      ? `The variable ${quote(variable)}, which --api-key-env names, is not set.`
      : "--api-key-env names no variable that is set. It takes a name such as OPENAI_API_KEY, not the key.",
  );
}
