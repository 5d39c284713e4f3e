import { parse } from "jsonc-parser";
import { asArray, asObject, asString, DEFAULT_MAX_DEPTH, nestsDeeperThan } from "../base/json.ts";
import type { OfferedTool, Round } from "../wires/round.ts";
import type { Client, PastedResults, Templates } from "./client.ts";
import { type ClientConfig, NO_KEY, SERVER_NAME, systemPrompt, type Wiring, withToken } from "./config.ts";

export const openWebUi: Client = {
  id: "openwebui",
  product: "Open WebUI",
  aliases: ["owui"],
  toolName: (server, tool) => `${server}_${tool}`,
  templates: {
    markers: [
      /^### (?:Task|Guidelines|Output|Chat History):/,
      /(?<=^### Task:\n[^\n]{0,80})\b(?:title|tags|follow-up|search queries|autocompletion)\b/,
      /^(?:Query|History|Available Tools|USER|ASSISTANT):/,
      /<\/?(?:context|source|user_query|chat_history)\b>?/,
    ],
    isJob,
    jobReply,
    promptedTools,
    queryIn,
    splitSources,
  },
  config: { write: writeConfig },
  doctor: {
    providers: ["openai", "anthropic", "gemini"],
    maxPages: 1,
    mendedIn: { pages_unread: "0.11.4", name_too_long: "0.12.0" },
  },
  page: {
    login: { email: "input#email", password: "input#password", submit: "form button[type=submit]" },
    dismiss: ".modal button[aria-label=Close]",
    composer: "#chat-input",
    send: "#send-message-button",
    busy: "button[aria-label=Stop]",
    reply: "#response-content-container",
    asides: "button, [role=button], [id$=-tool-call]",
    notices: "[data-sonner-toast]:is([data-type=error], [data-type=warning]), " +
      "[role=listitem]:last-child .status-description",
    chatPath: /.*\/c\/([^/]+)/,
  },
  recognises: { header: /^x-(?:openwebui-|task$)/, systemPrompt: /^Available Tools: \[/ },
  fixes: {
    TOOLS_TOO_LATE: "the handshake's limit is MCP_INITIALIZE_TIMEOUT, in seconds.",
    PAGE_IGNORED: "every page is read from 0.11.4 on.",
    MCP_PICKER_OFF:
      "turn the server on among the message box's tools, or in the model's settings. A request to its API needs tool_ids, and no tools of its own.",
    PROMPTED_CALL_UNREADABLE: "set the model's Function Calling parameter to Native.",
    MCP_NOT_CALLED: "a request to its API runs tools only with stream: true, chat_id and id.",
    TOOL_TIMEOUT: "the limit is AIOHTTP_CLIENT_TIMEOUT_TOOL_SERVER, in seconds.",
    MODEL_UNREACHABLE: "the limit for the model is AIOHTTP_CLIENT_TIMEOUT, in seconds.",
  },
};

function isJob(prompt: string, headers: Record<string, string>): boolean | undefined {
  if (/_generation$|^autocomplete/i.test(headers["x-task"]?.trim() ?? "")) return true;
  if (!prompt.startsWith("### Task:")) return;
  // The template for retrieved context begins the same way.
  return !/<\/context>|<source\b/.test(prompt) || /<\/chat_history>\s*$/.test(prompt);
}

/** The key that a job's prompt asks for in its JSON, and a value for it. */
const JOBS: Record<string, (topic: string, title: string) => unknown> = {
  title: (_, title) => title,
  tags: () => ["General"],
  follow_ups: (_, title) => [`Tell me more about ${title}`, "Which tools can you use?", "Summarize that."],
  queries: (topic) => [topic],
  prompt: (topic) => topic,
  text: () => "",
};

function jobReply(prompt: string): ReturnType<Required<Templates>["jobReply"]> {
  if (!prompt.startsWith("### Task:") || prompt.includes("</context>")) return;
  const task = prompt.slice(0, 4000).split(/^<chat_history>$/m)[0]!;
  const key = Object.keys(JOBS).find((name) => task.includes(`"${name}"`)) ??
    (/\btitle\b/i.test(task) ? "title" : undefined);
  if (key) return (topic, title) => ({ [key]: JOBS[key]!(topic, title) });
}

function promptedTools({ messages }: Round): OfferedTool[] | undefined {
  const system = messages.find((message) => message.role === "system")?.text ?? "";
  const list = system.search(/\[\s*\{|(?<=Available Tools: )\[/);
  if (list === -1 || nestsDeeperThan(system, DEFAULT_MAX_DEPTH)) return;
  // This parser stops at the end of the first value, where JSON.parse would refuse the text after it.
  const found = asArray(parse(system.slice(list))).flatMap(toTool);
  return found.length > 0 || system.includes("Available Tools:") ? found : undefined;
}

function toTool(spec: unknown): OfferedTool[] {
  const { name, description, parameters, inputSchema, input_schema } = asObject(
    asObject(spec).function ?? spec,
  );
  const schema = parameters ?? inputSchema ?? input_schema;
  if (typeof name !== "string" || schema === undefined) return [];
  return [{ name, description: asString(description), parameters: asObject(schema) }];
}

function queryIn(text: string): string | undefined {
  const history = /^History:\n/.test(text) ? text.indexOf('"""\nQuery: ') : -1;
  return /^(?:"""\n)?Query: (.*)/s.exec(text.slice(Math.max(0, history)))?.[1];
}

function splitSources(text: string): PastedResults | undefined {
  const pieces = text.split("</source>");
  const rest = pieces.pop()!;
  const sources = pieces.flatMap((piece) => {
    // The template speaks of the tag before it uses it, so the last one opens the element.
    const [, tag = "", body = ""] = /^(<source[^>]*>)(.*)/s.exec(piece.slice(piece.lastIndexOf("<source"))) ??
      [];
    return tag
      ? [{ tool: / name="([^"]*)"/.exec(tag)?.[1] ?? "The context", arguments: undefined, text: body }]
      : [];
  });
  if (sources.length === 0) return;
  return { prompt: rest.split(/<\/context>|<user_query>/).at(-1)!.split("</user_query>")[0]!, sources };
}

const IDS = { "X-Chat-Id": "{{CHAT_ID}}", "X-Message-Id": "{{MESSAGE_ID}}" };
const HEADING = [
  "# Open WebUI. Use as env_file in Compose, or in a shell: set -a; . ./open-webui.env; open-webui serve",
  "# While ENABLE_PERSISTENT_CONFIG is false, the settings saved in its admin pages are not used.",
];

function writeConfig(wiring: Wiring): ClientConfig {
  const settings = {
    ENABLE_PERSISTENT_CONFIG: "false",
    ENABLE_OLLAMA_API: "false",
    OPENAI_API_BASE_URLS: wiring.model.href.replace(/\/$/, ""),
    OPENAI_API_KEYS: wiring.apiKey ?? NO_KEY,
    OPENAI_API_CONFIGS: inertJson({
      0: { enable: true, headers: withToken({ ...IDS, "X-Task": "{{TASK}}" }, wiring) },
    }),
    TOOL_SERVER_CONNECTIONS: inertJson([{
      type: "mcp",
      url: wiring.mcp.href,
      path: "",
      auth_type: "none",
      key: "",
      headers: withToken(IDS, wiring),
      config: { enable: true },
      info: { id: SERVER_NAME, name: SERVER_NAME },
    }]),
    DEFAULT_MODELS: wiring.modelName,
    DEFAULT_MODEL_METADATA: inertJson({
      toolIds: [`server:mcp:${SERVER_NAME}`],
      capabilities: { builtin_tools: false },
    }),
    DEFAULT_MODEL_PARAMS: inertJson({ function_calling: wiring.promptBased ? "legacy" : "native" }),
    // A system prompt among the model's default parameters never reaches the model.
    DEFAULT_INTERFACE_SETTINGS: inertJson({ system: systemPrompt(openWebUi, wiring.promptBased) }),
  };
  const lines = Object.entries(settings).map(([name, value]) => `${name}='${value}'`);
  return { file: "open-webui.env", settings, text: [...HEADING, ...lines].join("\n") };
}

/** JSON without the characters that a shell, Compose or dotenv would act on between single quotes. */
function inertJson(value: unknown): string {
  return JSON.stringify(value).replaceAll("'", "\\u0027").replaceAll("$", "\\u0024");
}
