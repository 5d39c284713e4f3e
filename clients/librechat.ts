import { rewriteSchema } from "../schema/rewrite.ts";
import type { Client } from "./client.ts";
import { type ClientConfig, NO_KEY, SERVER_NAME, systemPrompt, type Wiring, withToken } from "./config.ts";

export const libreChat: Client = {
  id: "librechat",
  product: "LibreChat",
  aliases: ["libre"],
  toolName: (server, tool) => `${tool}_mcp_${server.replace(/[^\w.-]/g, "_")}`,
  suffixDelimiter: "_mcp_",
  config: { write: writeConfig },
  doctor: {
    providers: ["openai", "anthropic", "gemini"],
    schemaFor: (schema, provider) =>
      rewriteSchema(schema, {
        drops: (keyword) =>
          /^(?:\$|x-)/.test(keyword) || (provider === "gemini" && DROPS_FOR_GEMINI.has(keyword)),
        collapsesUnions: provider === "gemini",
      }),
    maxPages: 50,
    probesForOAuth: true,
  },
  page: {
    login: {
      email: "input[name=email]",
      password: "input[name=password]",
      submit: "[data-testid=login-button]",
    },
    composer: "[data-testid=text-input]",
    send: "[data-testid=send-button]",
    busy: "[data-testid=stop-generation-button]",
    reply: ".agent-turn",
    asides: "h2.select-none, button, .sr-only",
    notices: "[role=alert]",
    // The path is /c/new until the first message is accepted.
    chatPath: /.*\/c\/(?!new(?:\/|$))([^/]+)/,
  },
  recognises: { clientInfo: /^@librechat\// },
  fixes: {
    WRONG_TRANSPORT:
      "set the server's type in librechat.yaml to streamable-http or sse. Without one, a URL is taken for sse.",
    OAUTH_PROBE_MISLEADS: "set requiresOAuth: false on the server in librechat.yaml.",
    AUTH_REFUSED: "a key goes in the server's headers in librechat.yaml, with requiresOAuth: false.",
    TOOLS_TOO_LATE: "the handshake's limit is the server's initTimeout in librechat.yaml, in milliseconds.",
    MCP_PICKER_OFF:
      "choose the server under MCP Servers in the message box, or list it in the model spec's mcpServers.",
    TOOL_NAME_REFUSED: "a tool is offered as TOOL_mcp_SERVER, where SERVER is its key in librechat.yaml.",
    CALL_MISROUTED: "neither a server's name nor a tool's may hold _mcp_.",
    TOOL_TIMEOUT: "the limit is the server's timeout in librechat.yaml, in milliseconds.",
    RESULT_TRUNCATED: "the limit is maxToolResultChars.",
    CALL_LOOP: "the limit on rounds is endpoints.agents.recursionLimit in librechat.yaml.",
  },
  settings: {
    path: /librechat[^/]*\.ya?ml$/,
    inProject: /\/librechat[^/]*\.ya?ml$/,
    shape: (settings) => "version" in settings && ("endpoints" in settings || "mcpSettings" in settings),
    references: ["${NAME}", "{{NAME}}"],
  },
};

const DROPS_FOR_GEMINI = new Set(
  ("additionalProperties exclusiveMinimum exclusiveMaximum examples readOnly writeOnly deprecated multipleOf " +
    "uniqueItems prefixItems additionalItems propertyNames patternProperties dependencies dependentRequired " +
    "dependentSchemas contentEncoding contentMediaType contentSchema id").split(" "),
);

const IDS = {
  "X-Chat-Id": "{{LIBRECHAT_BODY_CONVERSATIONID}}",
  "X-Message-Id": "{{LIBRECHAT_BODY_MESSAGEID}}",
};
const ENDPOINT = "Lab";

async function writeConfig(wiring: Wiring): Promise<ClientConfig> {
  const { stringify } = await import("yaml");
  const { mcp, model, modelName } = wiring;
  const settings = {
    version: "1.3.17",
    mcpSettings: { allowedAddresses: await allowedAddresses(mcp) },
    mcpServers: {
      [SERVER_NAME]: {
        type: "streamable-http",
        url: mcp.href,
        requiresOAuth: false,
        timeout: 60_000,
        initTimeout: 30_000,
        headers: withToken(IDS, wiring),
      },
    },
    endpoints: {
      custom: [{
        name: ENDPOINT,
        apiKey: wiring.apiKey ?? NO_KEY,
        baseURL: model.href.replace(/\/$/, ""),
        models: { default: [modelName], fetch: true },
        titleConvo: false,
        headers: withToken(IDS, wiring),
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
        preset: { endpoint: ENDPOINT, model: modelName, promptPrefix: systemPrompt(libreChat) },
      }],
    },
  };
  // Quoting for YAML 1.1 keeps a name such as "no" or "2024-01-01" a string in every parser.
  const yaml = stringify(settings, { lineWidth: 0, compat: "yaml-1.1" }).trimEnd();
  return { file: "librechat.yaml", settings, text: `# LibreChat. Save as librechat.yaml.\n${yaml}` };
}

/** What LibreChat counts as private. */
const PRIVATE = {
  ipv4: [
    "0.0.0.0/8",
    "10.0.0.0/8",
    "100.64.0.0/10",
    "127.0.0.0/8",
    "169.254.0.0/16",
    "172.16.0.0/12",
    "192.0.0.0/24",
    "192.168.0.0/16",
    "198.18.0.0/15",
    "224.0.0.0/3",
  ],
  ipv6: ["::/127", "fc00::/7", "fe80::/10"],
};

/**
 * LibreChat refuses a private address that is not listed, with no request on the wire, and refuses the whole file
 * if a public one is. A name may resolve to either, and can always be listed.
 */
async function allowedAddresses({ hostname, port, protocol }: URL): Promise<string[]> {
  const { BlockList, isIP } = await import("node:net");
  const address = hostname.replace(/^\[|\]$/g, "");
  const family = isIP(address) === 4 ? "ipv4" : "ipv6";
  const ranges = new BlockList();
  for (const [network, bits] of PRIVATE[family].map((range) => range.split("/"))) {
    ranges.addSubnet(network!, Number(bits), family);
  }
  if (isIP(address) && !ranges.check(address, family)) return [];
  return [`${hostname}:${port || (protocol === "https:" ? 443 : 80)}`];
}
