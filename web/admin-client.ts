import type * as z from "zod";
import { UserError } from "../base/errors.ts";
import type { MODEL_REPLY } from "../mock/model/script-schema.ts";
import type { FAULT } from "../mock/server/faults/schema.ts";
import type { RULE } from "../mock/server/rules/schema.ts";
import type { CallFilter, LabCall } from "./admin-calls.ts";

export type Rule = z.input<typeof RULE>;
export type Fault = z.input<typeof FAULT>;

/** Answers a request for a route under `/_lab/`, with no access check. */
export type Admin = (request: Request, scope: string) => Promise<Response>;

/** A lab, or one scope of it, as a test drives it. Each method is an admin route. */
export interface LabScope {
  url: string;
  mcpUrl: string;
  /** The base URL for an OpenAI client. */
  modelUrl: string;
  /** The tool calls so far, in the order that they began. */
  calls(filter?: CallFilter): Promise<LabCall[]>;
  /** They come before the mock files' rules and those added earlier. */
  addRules(...rules: Rule[]): Promise<void>;
  addFaults(...faults: Fault[]): Promise<void>;
  /** Scripts the mock model. They come before the mock files' replies and those added earlier. */
  addReplies(...replies: z.input<typeof MODEL_REPLY>[]): Promise<void>;
  state(): Promise<string>;
  setState(state: string): Promise<void>;
  /** Forgets the calls, the added rules, faults and replies, the scenario state and every count. */
  reset(): Promise<void>;
}

export function labScope(admin: Admin, labUrl: string, name?: string): LabScope {
  const scope = encodeURIComponent(name ?? "");
  if (name !== undefined && (scope.length > 200 || /^\.{0,2}$/.test(scope))) {
    throw new UserError(
      "A scope needs a name other than . and .., of at most 200 characters once it is URL-encoded.",
    );
  }
  const url = scope ? `${labUrl}/scope/${scope}` : labUrl;

  async function ask<Reply>(method: string, path: string, body?: unknown): Promise<Reply> {
    const response = await admin(new Request(`${url}/_lab/${path}`, { method, body: toJson(body) }), scope);
    const reply = await response.json();
    if (!response.ok) throw new UserError(reply.error);
    return reply;
  }

  return {
    url,
    mcpUrl: `${url}/mcp`,
    modelUrl: `${url}/v1`,
    async calls(filter = {}) {
      const given = Object.entries(filter).filter(([, value]) => value !== undefined);
      const query = given.map(([key, value]) => [key, typeof value === "string" ? value : toJson(value)]);
      return (await ask<{ calls: LabCall[] }>("GET", `calls?${new URLSearchParams(query)}`)).calls;
    },
    addRules: async (...rules) => void await ask("POST", "rules", rules),
    addFaults: async (...faults) => void await ask("POST", "faults", faults),
    addReplies: async (...replies) => void await ask("POST", "model", replies),
    state: async () => (await ask<{ state: string }>("GET", "state")).state,
    setState: async (state) => void await ask("PUT", "state", { state }),
    reset: async () => void await ask("POST", "reset"),
  };
}

/** A RegExp would become `{}`, and so silently mean something else. */
function toJson(value: unknown): string {
  return JSON.stringify(value, (_, item) => {
    if (item instanceof RegExp) {
      throw new UserError(`Write ${item} as {$regex: ${JSON.stringify(item.source)}}.`);
    }
    return item;
  });
}
