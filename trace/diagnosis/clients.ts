import { UserError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { didYouMean, quote } from "../../base/text.ts";
import type { Provider } from "./providers.ts";
import { rewriteSchema } from "./schema-rewrite.ts";

export type ClientId = "openwebui" | "librechat" | "claude-desktop";

/** What a chat client does with a server's tools on their way to the model. */
export interface ClientRules {
  id: ClientId;
  title: string;
  /** Other names for it. Case, spaces and punctuation never matter. */
  aliases: string[];
  /** Whose models it can offer tools to. */
  providers: Provider[];
  /** The name that the model sees. `server` is what the client's settings call the server. */
  toolName(server: string, tool: string): string;
  /** The client itself refuses a server that lists any other name. */
  legalName?: RegExp;
  /** The schema that the provider gets. */
  schemaFor(schema: JsonObject, provider: Provider): JsonObject;
  /** How many pages of `tools/list` it reads. Absent where no limit is known. */
  maxPages?: number;
  /** It probes without its configured headers, and takes a Bearer challenge for OAuth. */
  probesForOAuth?: boolean;
}

const LIBRECHAT_DROPS_FOR_GEMINI = new Set(
  ("additionalProperties exclusiveMinimum exclusiveMaximum examples readOnly writeOnly deprecated multipleOf " +
    "uniqueItems prefixItems additionalItems propertyNames patternProperties dependencies dependentRequired " +
    "dependentSchemas contentEncoding contentMediaType contentSchema id").split(" "),
);

export const CLIENTS: Record<ClientId, ClientRules> = {
  "openwebui": {
    id: "openwebui",
    title: "Open WebUI",
    aliases: ["owui"],
    providers: ["openai", "anthropic", "gemini"],
    toolName: (server, tool) => `${server}_${tool}`,
    schemaFor: (schema) => schema,
    maxPages: 1,
  },
  "librechat": {
    id: "librechat",
    title: "LibreChat",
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
  },
  "claude-desktop": {
    id: "claude-desktop",
    title: "Claude Desktop",
    aliases: ["claude"],
    providers: ["anthropic"],
    // What it sends on to the model cannot be seen. It is known to check the name as listed.
    toolName: (_, tool) => tool,
    legalName: /^[a-zA-Z0-9_-]{1,64}$/,
    schemaFor: (schema) => schema,
  },
};

/** The client that a user means by a name. */
export function clientNamed(name: string): ClientRules {
  const found = Object.values(CLIENTS).find(({ id, aliases }) =>
    [id, ...aliases].some((known) => squash(known) === squash(name))
  );
  if (found) return found;
  const ids = Object.keys(CLIENTS);
  throw new UserError(
    `There is no client ${quote(name)}.${didYouMean(name, ids)} The clients are: ${ids.join(", ")}.`,
  );
}

function squash(name: string): string {
  return name.toLowerCase().replace(/[\s._-]/g, "");
}
