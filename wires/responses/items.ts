// The items of a request's input and of a reply's output. Realtime has the same ones.
import { asArray, asObject, asString, isObject, type JsonObject } from "../../base/json.ts";
import {
  callOf,
  contentOf,
  customCallOf,
  jsonText,
  messageOf,
  toolMessage,
  toolOf,
} from "../request-parts.ts";
import type { HostedStep, Message, ToolCall } from "../round.ts";
import { builtInName, foundTools } from "./tools.ts";

const MCP_STEPS = new Map<unknown, HostedStep["kind"]>([
  ["mcp_list_tools", "list"],
  ["mcp_call", "call"],
  ["mcp_approval_request", "approval"],
]);

/** Calls are items of their own on the wire. Here they join the assistant message before them. */
export function itemMessages(input: unknown): Message[] {
  const items = asArray(input).filter(isObject);
  const hosted = new Set(items.filter(isOwnCall).map((item) => item.call_id).filter(Boolean));
  const messages: Message[] = [];
  for (const item of items) {
    const message = hosted.has(item.call_id) ? undefined : itemMessage(item);
    const last = messages.at(-1);
    if (message?.calls[0] && last?.role === "assistant") last.calls.push(message.calls[0]);
    else if (message) messages.push(message);
  }
  return messages;
}

/** Reasoning, references and the provider's own calls are no messages. */
export function itemMessage(item: JsonObject): Message | undefined {
  const call = itemCall(item);
  if (call) return { ...messageOf("assistant", ""), calls: [call] };
  if (isResult(item)) return resultMessage(item);
  const isMessage = item.role !== undefined && item.type !== "additional_tools";
  return isMessage ? messageOf(item.role, item.content) : undefined;
}

/** A call that the client is to run. */
export function itemCall(item: JsonObject): ToolCall | undefined {
  const { type, call_id: id, name } = item;
  if (type !== "function_call" && type !== "custom_tool_call") {
    const builtIn = builtInName(calledType(item), item);
    return builtIn === undefined ? undefined : callOf(id, builtIn, builtInArguments(item) ?? {});
  }
  const call = type === "function_call" ? callOf(id, name, item.arguments) : customCallOf(id, item);
  const namespace = asString(item.namespace);
  // A deferred function that is in no namespace is called with its own name as one.
  return namespace && namespace !== name ? { ...call, namespace } : call;
}

/** What the provider ran by itself in the course of one reply. */
export function hostedSteps(items: JsonObject[]): HostedStep[] {
  return items.flatMap((item, index): HostedStep[] => {
    const kind = MCP_STEPS.get(item.type);
    if (kind) return [mcpStep(kind, item)];
    if (!isOwnCall(item)) return [];
    const name = calledType(item) ?? "program";
    const outcome = items.find((later, at) => at > index && later.type === `${name}_output`);
    return [{
      kind: "own",
      id: asString(item.id),
      name,
      arguments: jsonText(builtInArguments(item)) || undefined,
      tools: outcome?.tools ? foundTools(outcome.tools) : undefined,
      error: item.status === "failed" ? `The provider's ${name} failed.` : undefined,
    }];
  });
}

/** The client's answer to a call. */
export function isResult({ type, execution, call_id }: JsonObject): boolean {
  if (type === "tool_search_output") return execution !== "server" && Boolean(call_id);
  return asString(type)?.endsWith("_call_output") ?? false;
}

/** The output of `local_shell` has the call's id as its `id`. */
export function answeredId(item: JsonObject): string | undefined {
  return asString(item.call_id ?? (item.type === "local_shell_call_output" ? item.id : undefined));
}

function resultMessage(item: JsonObject): Message {
  const message = toolMessage(item.output ?? item.tools, answeredId(item), item.name);
  if (item.type === "computer_call_output") return { ...message, text: "", media: 1 };
  if (item.type === "tool_search_output") return { ...message, text: jsonText(item.tools) };
  return item.status === "failed" ? { ...message, isError: true } : message;
}

function mcpStep(kind: HostedStep["kind"], item: JsonObject): HostedStep {
  const { message, content } = asObject(item.error);
  const error = asString(message) || contentOf(content).text || jsonText(item.error);
  return {
    kind,
    id: asString(item.id),
    server: asString(item.server_label),
    name: asString(item.name),
    arguments: asString(item.arguments) || undefined,
    tools: kind === "list" ? asArray(item.tools).filter(isObject).map(toolOf) : undefined,
    result: asString(item.output),
    error: error || (item.status === "failed" ? "The provider gave no reason." : undefined),
  };
}

function isOwnCall(item: JsonObject): boolean {
  return item.type === "program" || (calledType(item) !== undefined && !itemCall(item));
}

/** `web_search` for a `web_search_call`. */
function calledType({ type }: JsonObject): string | undefined {
  return /^(.+)_call$/.exec(asString(type) ?? "")?.[1];
}

function builtInArguments({ arguments: given, operation, action, actions }: JsonObject): unknown {
  return given ?? operation ?? action ?? (actions ? { actions } : undefined);
}
