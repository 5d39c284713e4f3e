import { stringify } from "yaml";
import { CLIENTS } from "../../../diagnosis/clients.ts";
import { allowedAddresses } from "./librechat-addresses.ts";
import { systemPrompt } from "./system-prompt.ts";
import { type ClientConfig, NO_KEY, SERVER_NAME, type Wiring, withToken } from "./wiring.ts";

const ENDPOINT = "Lab";

export function libreChatConfig(wiring: Wiring): ClientConfig {
  const { headers } = CLIENTS.librechat;
  const { mcp, model, modelName } = wiring;
  const settings = {
    version: "1.3.17",
    mcpSettings: { allowedAddresses: allowedAddresses(mcp) },
    mcpServers: {
      [SERVER_NAME]: {
        type: "streamable-http",
        url: mcp.href,
        requiresOAuth: false,
        timeout: 60_000,
        initTimeout: 30_000,
        headers: withToken(headers.mcp, wiring),
      },
    },
    endpoints: {
      custom: [{
        name: ENDPOINT,
        apiKey: wiring.apiKey ?? NO_KEY,
        baseURL: model.href.replace(/\/$/, ""),
        models: { default: [modelName], fetch: true },
        titleConvo: false,
        headers: withToken(headers.model, wiring),
      }],
    },
    // A new chat then starts with the model, the server and the system prompt already chosen.
    modelSpecs: {
      addedEndpoints: [ENDPOINT],
      list: [{
        name: SERVER_NAME,
        label: "Tool-call lab",
        default: true,
        mcpServers: [SERVER_NAME],
        preset: { endpoint: ENDPOINT, model: modelName, promptPrefix: systemPrompt("librechat") },
      }],
    },
  };
  // Quoting for YAML 1.1 keeps a name such as "no" or "2024-01-01" a string in every parser.
  const yaml = stringify(settings, { lineWidth: 0, compat: "yaml-1.1" }).trimEnd();
  return { file: "librechat.yaml", settings, text: `# LibreChat. Save as librechat.yaml.\n${yaml}` };
}
