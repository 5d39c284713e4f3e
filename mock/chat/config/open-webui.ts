import { CLIENTS } from "../../../diagnosis/clients.ts";
import { systemPrompt } from "./system-prompt.ts";
import { type ClientConfig, NO_KEY, SERVER_NAME, type Wiring, withToken } from "./wiring.ts";

const HEADING = [
  "# Open WebUI. Use as env_file in Compose, or in a shell: set -a; . ./open-webui.env; open-webui serve",
  "# While ENABLE_PERSISTENT_CONFIG is false, the settings saved in its admin pages are not used.",
];

export function openWebUiConfig(wiring: Wiring): ClientConfig {
  const { headers } = CLIENTS.openwebui;
  const settings = {
    ENABLE_PERSISTENT_CONFIG: "false",
    ENABLE_OLLAMA_API: "false",
    OPENAI_API_BASE_URLS: wiring.model.href.replace(/\/$/, ""),
    OPENAI_API_KEYS: wiring.apiKey ?? NO_KEY,
    OPENAI_API_CONFIGS: inertJson({ 0: { enable: true, headers: withToken(headers.model, wiring) } }),
    TOOL_SERVER_CONNECTIONS: inertJson([{
      type: "mcp",
      url: wiring.mcp.href,
      path: "",
      auth_type: "none",
      key: "",
      headers: withToken(headers.mcp, wiring),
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
    DEFAULT_INTERFACE_SETTINGS: inertJson({ system: systemPrompt("openwebui", wiring.promptBased) }),
  };
  const lines = Object.entries(settings).map(([name, value]) => `${name}='${value}'`);
  return { file: "open-webui.env", settings, text: [...HEADING, ...lines].join("\n") };
}

/** JSON without the characters that a shell, Compose or dotenv would act on between single quotes. */
function inertJson(value: unknown): string {
  return JSON.stringify(value).replaceAll("'", "\\u0027").replaceAll("$", "\\u0024");
}
