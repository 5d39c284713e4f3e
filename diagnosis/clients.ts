import { UserError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { didYouMean, quote } from "../base/text.ts";
import type { Provider } from "../wires/providers/providers.ts";
import { rewriteSchema } from "../schema/rewrite.ts";

/** Where things are on a client's page, as CSS selectors. */
export interface PageRules {
  login: { email: string; password: string; submit: string };
  /** The button that closes what covers the page on a first visit. */
  dismiss?: string;
  composer: string;
  send: string;
  /** Shows while a reply is being written. */
  busy: string;
  /** One for each reply, and never the user's own message. */
  reply: string;
  /** The parts of a reply that are not the answer, such as a call's arguments. */
  asides: string;
  /** What the client itself says outside the reply, such as that a server could not be reached. */
  notices: string;
}

export interface ClientRules {
  product: string;
  /** Other names for it. Case, spaces and punctuation never matter. */
  aliases: string[];
  /** Whose models it can offer tools to. */
  providers: Provider[];
  /** The name under which the model is offered a server's tool. */
  toolName(server: string, tool: string): string;
  /** The client itself refuses a server that lists any other name. */
  legalName?: RegExp;
  /** The schema that the provider gets. */
  schemaFor(schema: JsonObject, provider: Provider): JsonObject;
  /** How many pages of `tools/list` it reads. Absent where no limit is known. */
  maxPages?: number;
  /** Findings of `doctor` that hold only for older releases, with the first release that is free of each. */
  mendedIn?: Record<string, string>;
  /** It probes without its configured headers, and takes a Bearer challenge for OAuth. */
  probesForOAuth?: boolean;
  /** Headers that carry ids, in the client's own placeholders. */
  headers: { mcp: Record<string, string>; model: Record<string, string> };
  page?: PageRules;
}

const OPEN_WEBUI_IDS = { "X-Chat-Id": "{{CHAT_ID}}", "X-Message-Id": "{{MESSAGE_ID}}" };
const LIBRECHAT_IDS = {
  "X-Chat-Id": "{{LIBRECHAT_BODY_CONVERSATIONID}}",
  "X-Message-Id": "{{LIBRECHAT_BODY_MESSAGEID}}",
};

const LIBRECHAT_DROPS_FOR_GEMINI = new Set(
  ("additionalProperties exclusiveMinimum exclusiveMaximum examples readOnly writeOnly deprecated multipleOf " +
    "uniqueItems prefixItems additionalItems propertyNames patternProperties dependencies dependentRequired " +
    "dependentSchemas contentEncoding contentMediaType contentSchema id").split(" "),
);

/** All that the lab knows of each chat client. */
export const CLIENTS = {
  openwebui: {
    product: "Open WebUI",
    aliases: ["owui"],
    providers: ["openai", "anthropic", "gemini"],
    toolName: (server, tool) => `${server}_${tool}`,
    schemaFor: (schema) => schema,
    maxPages: 1,
    mendedIn: { pages_unread: "0.11.4", name_too_long: "0.12.0" },
    headers: { mcp: OPEN_WEBUI_IDS, model: { ...OPEN_WEBUI_IDS, "X-Task": "{{TASK}}" } },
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
    },
  },
  librechat: {
    product: "LibreChat",
    aliases: ["libre"],
    providers: ["openai", "anthropic", "gemini"],
    toolName: (server, tool) => `${tool}_mcp_${server.replace(/[^\w.-]/g, "_")}`,
    schemaFor: (schema, provider) =>
      rewriteSchema(schema, {
        drops: (keyword) =>
          /^(?:\$|x-)/.test(keyword) || (provider === "gemini" && LIBRECHAT_DROPS_FOR_GEMINI.has(keyword)),
        collapsesUnions: provider === "gemini",
      }),
    maxPages: 50,
    probesForOAuth: true,
    headers: { mcp: LIBRECHAT_IDS, model: LIBRECHAT_IDS },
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
    },
  },
  "claude-desktop": {
    product: "Claude Desktop",
    aliases: ["claude"],
    providers: ["anthropic"],
    // What it sends on to the model cannot be seen. It is known to check the name as listed.
    toolName: (_server, tool) => tool,
    legalName: /^[a-zA-Z0-9_-]{1,64}$/,
    schemaFor: (schema) => schema,
    headers: { mcp: {}, model: {} },
  },
} as const satisfies Record<string, ClientRules>;

export type ClientName = keyof typeof CLIENTS;

/** The client that a user means by a name. */
export function clientNamed(name: string): ClientRules & { id: ClientName } {
  const ids = Object.keys(CLIENTS) as ClientName[];
  const id = ids.find((id) => [id, ...CLIENTS[id].aliases].some((known) => squash(known) === squash(name)));
  if (id) return { id, ...CLIENTS[id] };
  throw new UserError(
    `There is no client ${quote(name)}.${didYouMean(name, ids)} The clients are: ${ids.join(", ")}.`,
  );
}

function squash(name: string): string {
  return name.toLowerCase().replace(/[\s._-]/g, "");
}
