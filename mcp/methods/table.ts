import { asObject, type JsonObject } from "../../base/json.ts";
import type { Call } from "../call.ts";
import type { Awaitable } from "../catalog.ts";
import { complete } from "./completion.ts";
import { discover, initialize, setLogLevel } from "./lifecycle.ts";
import { page } from "./paging.ts";
import { getPrompt } from "./prompts.ts";
import { readResource, subscribe, unsubscribe } from "./resources.ts";
import { callTool, listTools } from "./tools.ts";
import type { Revision } from "../revisions.ts";
import type * as tasks from "../tasks/methods.ts";
import { taskSupportOf } from "../tasks/protocol.ts";

export interface Method {
  answer(call: Call): Awaitable<JsonObject>;
  /** Where it belongs to one era alone. */
  only?: "session" | "stateless";
  /** The first revision that has it. */
  since?: Revision;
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

let loadedTasks: Promise<typeof tasks> | undefined;

async function withTasks(name: keyof typeof tasks, call: Call): Promise<JsonObject> {
  return await (await (loadedTasks ??= import("../tasks/methods.ts")))[name](call);
}

function taskMethod(name: keyof typeof tasks, only?: Method["only"]): Method {
  return { only, since: "2025-11-25", answer: (call) => withTasks(name, call) };
}

function answerCall(call: Call): Promise<JsonObject> {
  const { served, params } = call;
  const mayBeTask = served.hasTasks &&
    (params.task ?? taskSupportOf(served.tools.get(params.name as string)?.definition)) !== undefined;
  return mayBeTask ? withTasks("callToolOrTask", call) : callTool(call);
}

function listen(call: Call): Promise<JsonObject> {
  return call.served.hasTasks && asObject(call.params.notifications).taskIds
    ? withTasks("listenToTasks", call)
    : call.server.changes.listen(call);
}

export const METHODS: ReadonlyMap<string, Method> = new Map(Object.entries<Method>({
  "initialize": { only: "session", answer: initialize },
  "ping": { only: "session", answer: () => ({}) },
  "logging/setLevel": { only: "session", answer: setLogLevel },
  "resources/subscribe": { only: "session", answer: subscribe },
  "resources/unsubscribe": { only: "session", answer: unsubscribe },
  "server/discover": { only: "stateless", cacheable: true, answer: discover },
  "subscriptions/listen": { only: "stateless", answer: listen },
  "tools/list": { cacheable: true, answer: listTools },
  "prompts/list": list("prompts", "prompts"),
  "resources/list": list("resources", "resources"),
  "resources/templates/list": list("resourceTemplates", "templates"),
  "tools/call": { asks: true, answer: answerCall },
  "prompts/get": { asks: true, answer: getPrompt },
  "resources/read": { asks: true, cacheable: true, answer: readResource },
  "completion/complete": { answer: complete },
  "tasks/get": taskMethod("getTask"),
  "tasks/cancel": taskMethod("cancelTask"),
  "tasks/update": taskMethod("updateTask", "stateless"),
  "tasks/result": taskMethod("taskResult", "session"),
  "tasks/list": taskMethod("listTasks", "session"),
}));
