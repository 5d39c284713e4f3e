/** Where things are on a client's page, as CSS selectors. */
export interface PageRules {
  /** The path of a new chat, below the client's URL. */
  newChat: string;
  login: { email: string; password: string; submit: string };
  /** The buttons that close what covers the page on a first visit. */
  dismiss?: string;
  composer: string;
  send: string;
  /** Shows while a reply is being written. */
  busy: string;
  /** One for each reply, and never the user's own message. */
  reply: string;
  /** The parts of a reply that are not the answer, such as a call's arguments. */
  asides: string;
  /** What the client says of failures, outside the reply. */
  notices: string;
}

export interface ClientRules {
  product: string;
  /** The name under which the model is offered a server's tool. */
  toolName(server: string, tool: string): string;
  /** Headers that carry ids, in the client's own placeholders. */
  headers: { mcp: Record<string, string>; model: Record<string, string> };
  page?: PageRules;
}

const OPEN_WEBUI_IDS = { "X-Chat-Id": "{{CHAT_ID}}", "X-Message-Id": "{{MESSAGE_ID}}" };
const LIBRECHAT_IDS = {
  "X-Chat-Id": "{{LIBRECHAT_BODY_CONVERSATIONID}}",
  "X-Message-Id": "{{LIBRECHAT_BODY_MESSAGEID}}",
};

/** All that the lab knows of each chat client. */
export const CLIENTS = {
  openwebui: {
    product: "Open WebUI",
    toolName: (server, tool) => `${server}_${tool}`,
    headers: { mcp: OPEN_WEBUI_IDS, model: { ...OPEN_WEBUI_IDS, "X-Task": "{{TASK}}" } },
    page: {
      newChat: "",
      login: { email: "input#email", password: "input#password", submit: "form button[type=submit]" },
      composer: "#chat-input",
      send: "#send-message-button",
      busy: "#stop-response-button",
      reply: "#response-content-container",
      asides: "button",
      notices: "[data-sonner-toast]",
    },
  },
  librechat: {
    product: "LibreChat",
    toolName: (server, tool) => `${tool}_mcp_${server}`,
    headers: { mcp: LIBRECHAT_IDS, model: LIBRECHAT_IDS },
    page: {
      newChat: "c/new",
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
      notices: "[role=alert], .toast-root",
    },
  },
  "claude-desktop": {
    product: "Claude Desktop",
    toolName: (_server, tool) => tool,
    headers: { mcp: {}, model: {} },
  },
} as const satisfies Record<string, ClientRules>;

export type ClientName = keyof typeof CLIENTS;
