import type { Row } from "../../trace/row.ts";
import type { AntipatternId } from "../catalog/antipatterns.ts";

/** A program or provider that serves models. Any one of its patterns shows it. */
export interface ModelServer {
  product: string;
  host?: RegExp;
  /** The model's name in the request. */
  model?: RegExp;
  /** A response header, as `name: value`. */
  header?: RegExp;
  /** The raw response. Quotation marks in a model's own text are escaped there, so they cannot match. */
  body?: RegExp;
  /** A provider runs it, so the user cannot change its parser, template or context size. */
  isHosted?: true;
  /** Its count of input tokens is known to cover all that the model was shown. */
  countsWholePrompt?: true;
  /** As a client's. PARSER stands for the name of the parser of the syntax that the model wrote. */
  fixes?: Partial<Record<AntipatternId, string>>;
}

export const MOCK_WITH_QUIRK = /^lab-model:(?!latest$)([\w-]+)$/;

/** The mock and the gateways come first, since they show the marks of other servers. */
export const MODEL_SERVERS: readonly ModelServer[] = [
  { product: "the lab's mock model", model: MOCK_WITH_QUIRK },
  {
    product: "LiteLLM",
    header: /^x-litellm-/,
    body: /"message": ?"litellm\.\w+Error/,
    fixes: {
      TOOL_PARSER_OFF: "drop_params hides this error by dropping the tools, so change the model behind it.",
    },
  },
  {
    product: "OpenRouter",
    host: /(?:^|\.)openrouter\.ai$/,
    body: /"native_finish_reason":/,
    isHosted: true,
    fixes: {
      TOOL_PARSER_OFF:
        "set provider.require_parameters to true, so that only providers that take all of the request get it.",
      TOOL_CHOICE_IGNORED:
        "set provider.require_parameters to true, so that only providers that take tool_choice get it.",
    },
  },
  {
    product: "Azure",
    host: /\.(?:openai|cognitiveservices|ai)\.azure\.com$/,
    header: /^azureml-model-/,
    body: /"prompt_filter_results":/,
    isHosted: true,
  },
  { product: "Groq", host: /^api\.groq\.com$/, header: /^x-groq-/, body: /"x_groq":/, isHosted: true },
  { product: "Bedrock", host: /^bedrock[\w.-]*\.(?:amazonaws\.com|api\.aws)$/, isHosted: true },
  {
    product: "OpenAI",
    host: /(?:^|\.)(?:openai|chatgpt)\.com$/,
    header: /^openai-(?:organization|project):/,
    isHosted: true,
  },
  {
    product: "Anthropic",
    host: /^api\.anthropic\.com$/,
    header: /^anthropic-(?:organization|ratelimit)-/,
    isHosted: true,
  },
  {
    product: "Gemini",
    host: /(?:generativelanguage|aiplatform|cloudcode-pa)\.googleapis\.com$/,
    isHosted: true,
  },
  {
    product: "SGLang",
    body: /"matched_stop":/,
    fixes: {
      TOOL_PARSER_OFF: "start it with the --tool-call-parser of the model's family.",
      CALL_IN_REASONING: "start it with the --reasoning-parser and --tool-call-parser of the model's family.",
      CONTEXT_OVERFLOW: "the context size is --context-length.",
      TEMPLATE_DROPS_TOOLS: "the template is --chat-template.",
    },
  },
  {
    product: "vLLM",
    body:
      /"(?:prompt_logprobs|kv_transfer_params|prompt_token_ids)":|"id": ?"chatcmpl-tool-|--enable-auto-tool-choice and --tool-call-parser/,
    fixes: {
      TOOL_PARSER_OFF: "start it with --enable-auto-tool-choice --tool-call-parser PARSER.",
      CALL_IN_REASONING: "start it with the --reasoning-parser and --tool-call-parser of the model's family.",
      CONTEXT_OVERFLOW: "the context size is --max-model-len.",
      TEMPLATE_DROPS_TOOLS: "the template is --chat-template.",
    },
  },
  {
    product: "llama.cpp",
    header: /^server: llama\.cpp/,
    body: /"timings":|"system_fingerprint": ?"b\d+-|requires --jinja|"exceed_context_size_error"/,
    countsWholePrompt: true,
    fixes: {
      TOOL_PARSER_OFF:
        "start it with --jinja, and with --chat-template-file if the model's own template has no tools.",
      CONTEXT_OVERFLOW: "the context size is --ctx-size.",
      TEMPLATE_DROPS_TOOLS: "the template is --chat-template-file.",
    },
  },
  {
    product: "Ollama",
    host: /^ollama\b|:11434$/,
    body: /"fp_ollama"|"prompt_eval_duration":|registry\.ollama\.ai\//,
    fixes: {
      TOOL_PARSER_OFF:
        "the parser comes with the model: upgrade, and pull one for which ollama show lists tools.",
      CONTEXT_OVERFLOW: "the context size is OLLAMA_CONTEXT_LENGTH, or the model's num_ctx.",
      TEMPLATE_DROPS_TOOLS: "pull a model for which ollama show lists tools.",
    },
  },
  {
    product: "LM Studio",
    host: /:1234$/,
    body: /"stats": ?\{\s*\},\s*"system_fingerprint"/,
    fixes: { CONTEXT_OVERFLOW: "the context size is set as the model loads: lms load --context-length." },
  },
];

/** A local server's usual port counts last, since any server may take it. */
export function modelServerOf({ request, response, model = "" }: Row): ModelServer | undefined {
  const host = URL.parse(request?.url ?? "")?.host ?? "";
  const headers = Object.entries(response?.headers ?? {}).map(([name, value]) => `${name}: ${value}`);
  const isAtHost = (server: ModelServer): boolean | undefined => server.host?.test(host);
  return MODEL_SERVERS.find((server) =>
    server.model?.test(model) || (server.isHosted && isAtHost(server)) || headers.some((line) =>
      server.header?.test(line)
    ) ||
    server.body?.test(response?.body ?? "")
  ) ?? MODEL_SERVERS.find(isAtHost);
}
