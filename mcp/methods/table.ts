import type { JsonObject } from "../../base/json.ts";
import type { Call } from "../call.ts";
import type { Awaitable } from "../catalog.ts";
import { complete } from "./completion.ts";
import { discover, initialize, setLogLevel } from "./lifecycle.ts";
import { page } from "./paging.ts";
import { getPrompt } from "./prompts.ts";
import { readResource, subscribe, unsubscribe } from "./resources.ts";
import { callTool, listTools } from "./tools.ts";

export interface Method {
  answer(call: Call): Awaitable<JsonObject>;
  /** Where it belongs to one era alone. */
  only?: "session" | "stateless";
  /** Its stateless result carries caching hints. */
  cacheable?: boolean;
  /** It may put questions to the client. */
  asks?: boolean;
}

function list(field: string, part: "prompts" | "resources" | "templates"): Method {
  return {
    cacheable: true,
    answer: (call) => page<{ definition: JsonObject }>(call, field, call.served.catalog[part] ?? []),
  };
}

export const METHODS: ReadonlyMap<string, Method> = new Map(Object.entries<Method>({
  "initialize": { only: "session", answer: initialize },
  "ping": { only: "session", answer: () => ({}) },
  "logging/setLevel": { only: "session", answer: setLogLevel },
  "resources/subscribe": { only: "session", answer: subscribe },
  "resources/unsubscribe": { only: "session", answer: unsubscribe },
  "server/discover": { only: "stateless", cacheable: true, answer: discover },
  "subscriptions/listen": { only: "stateless", answer: (call) => call.server.changes.listen(call) },
  "tools/list": { cacheable: true, answer: listTools },
  "prompts/list": list("prompts", "prompts"),
  "resources/list": list("resources", "resources"),
  "resources/templates/list": list("resourceTemplates", "templates"),
  "tools/call": { asks: true, answer: callTool },
  "prompts/get": { asks: true, answer: getPrompt },
  "resources/read": { asks: true, cacheable: true, answer: readResource },
  "completion/complete": { answer: complete },
}));
