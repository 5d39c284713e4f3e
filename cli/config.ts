import { UserError } from "../base/errors.ts";
import { quote } from "../base/text.ts";
import type { ClientWith } from "../clients/client.ts";
import { clientIds, clientNamed, clientsWith } from "../clients/clients.ts";
import { systemPrompt, type Wiring } from "../clients/config.ts";
import { referenceIn } from "../clients/settings/references.ts";
import { baseUrl } from "../wires/client/url.ts";
import { readUrl } from "./client-flags.ts";
import { printJson, type Register } from "./command.ts";
import { readKey } from "./model-flags.ts";
import { printLine } from "./process.ts";
import { thisProgram } from "./this-program.ts";

interface Flags {
  url?: string;
  mcp?: string;
  model?: string;
  modelName?: string;
  apiKeyEnv?: string;
  token?: string;
  promptBased?: boolean;
  systemPrompt?: boolean;
  json?: boolean;
}

const PROMPT_BASED = clientsWith("config").filter(({ templates }) => templates?.promptedTools).map(({ id }) =>
  id
);
const DEFAULT_URL = "http://127.0.0.1:8000";

export const register: Register = (command) => {
  command.argument("<client>", clientIds("config").join(", "))
    .option("--url <url>", `the lab or tap, as the client reaches it (default: ${DEFAULT_URL})`)
    .option("--mcp <url>", "the MCP endpoint (default: /mcp under --url)")
    .option("--model <url>", "the model's endpoint (default: /v1 under --url)")
    .option("--model-name <name>", "the model of a new chat (default: lab-model)")
    .option("--api-key-env <name>", "the variable that holds the model's key, which is then printed")
    .option("--token <token>", "the token of the lab or tap")
    .option("--prompt-based", `prompt-based tool calls, in place of native ones (${PROMPT_BASED.join(", ")})`)
    .option("--system-prompt", "print only the strict tool-selection system prompt")
    .option("--json", "print {client, file, settings, variables, system_prompt}")
    .action(async (given: string, flags: Flags) => {
      const client = clientNamed(given, "config");
      refuseMisfits(client, flags);
      const wiring = readWiring(flags);
      refuseReferences(client, wiring);
      const { file, settings, text, variables } = await client.config.write(wiring);
      const prompt = systemPrompt(client, flags.promptBased);
      if (flags.json) printJson({ client: client.id, file, settings, variables, system_prompt: prompt });
      else printLine(flags.systemPrompt ? prompt : text);
      if (variables && !flags.json && !flags.systemPrompt) {
        const lines = Object.entries(variables).map(([name, value]) =>
          `  export ${name}='${value.replaceAll("'", `'\\''`)}'`
        );
        console.error(
          "%s",
          [`Save that as ${file}. ${client.product} takes its model from variables:`, ...lines].join("\n"),
        );
      }
    });
};

function refuseMisfits({ id, product, config }: ClientWith<"config">, flags: Flags): void {
  if (flags.promptBased && !PROMPT_BASED.includes(id)) {
    throw new UserError(`--prompt-based is only for ${PROMPT_BASED.join(", ")}.`);
  }
  if (config.hasOwnModel && (flags.model ?? flags.modelName ?? flags.apiKeyEnv) !== undefined) {
    throw new UserError(`${product} has its own model. Leave out --model, --model-name and --api-key-env.`);
  }
  if (config.startsServer && flags.token !== undefined && (flags.url ?? flags.mcp) === undefined) {
    throw new UserError(`--token needs --url or --mcp. Without them, ${product} starts the lab itself.`);
  }
}

function refuseReferences({ product, settings }: ClientWith<"config">, wiring: Wiring): void {
  const values = [wiring.mcp.href, wiring.model.href, wiring.modelName, wiring.apiKey, wiring.token];
  if (referenceIn(values.join(" "), settings?.references ?? [])) {
    throw new UserError(
      `${product} would read a part of the token, key, model or URL as a variable. Choose another.`,
    );
  }
}

function readWiring(flags: Flags): Wiring {
  const lab = readUrl("--url", flags.url ?? DEFAULT_URL);
  if (lab.search) throw new UserError("--url takes no query. Give whole addresses with --mcp and --model.");
  const root = lab.origin + lab.pathname.replace(/(\/mcp|\/v1)?\/*$/, "");
  const model = baseUrl(flags.model ?? `${root}/v1`);
  if (model.search) throw new UserError("--model takes no query, since clients add their paths to its end.");
  const wiring = {
    mcp: readUrl("--mcp", flags.mcp ?? `${root}/mcp`),
    command: (flags.url ?? flags.mcp) === undefined
      ? [...thisProgram("serve"), "serve", "--stdio"]
      : undefined,
    model,
    modelName: flags.modelName ?? "lab-model",
    apiKey: flags.apiKeyEnv === undefined ? undefined : readKey(flags.apiKeyEnv),
    token: flags.token,
    promptBased: flags.promptBased,
  };
  if (wiring.mcp.port === "0" || model.port === "0") {
    throw new UserError(
      "No client can connect to port 0. Give the port that the lab printed when it started.",
    );
  }
  refuseSyntax("The MCP URL", wiring.mcp.href, /\$\{|\{\{/);
  refuseSyntax("The model's URL", wiring.model.href, /[';]/);
  refuseSyntax("--model-name", wiring.modelName, /['\\,\p{C}]|\$\{|\{\{/u);
  refuseSyntax("The key", wiring.apiKey, /['\\;]|[^!-~]|\$\{|\{\{/);
  refuseSyntax("--token", wiring.token, /\\|[^!-~]|\$\{|\{\{/);
  return wiring;
}

/** Clients split lists and fill in placeholders after the quotes are off, so no quoting protects these. */
function refuseSyntax(what: string, value: string | undefined, syntax: RegExp): void {
  if (value?.trim() === "") throw new UserError(`${what} is empty.`);
  const found = value?.match(syntax)?.[0];
  if (found) {
    throw new UserError(`${what} holds ${quote(found)}, which a client's settings cannot carry as it is.`);
  }
}
