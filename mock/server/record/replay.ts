// What a file with `recorded: true` does differently: it answers only what was asked when it was made.
import { asObject, type JsonObject } from "../../../base/json.ts";
import { quote } from "../../../base/text.ts";
import { errorResult, type Prompt, type Tool } from "../../../mcp/catalog.ts";
import { invalidParams, type RpcError } from "../../../mcp/jsonrpc.ts";
import { describeDifference, differences } from "../match.ts";
import type { Answerer, MockTool, PromptReply } from "../mock.ts";
import { CallArguments } from "../rules/fit.ts";
import type { Rule } from "../rules/schema.ts";
import type { MovedPaths } from "./moved-paths.ts";

/** Stands before the made-up answers. An `outputExample` or a `passThrough` rule is someone's own wish for one. */
export const refuseUnrecorded: Answerer = (tool, _args, { notes }) => {
  if (!tool.recorded || tool.outputExample !== undefined || notes.rule) return undefined;
  notes.miss = true;
  const name = tool.definition.name;
  return errorResult(
    `No rule matches this call of ${name}: it was never recorded. Record it, or add a rule.`,
  );
};

/** Arguments that break the schema get the answer that the real server gave them, where one was recorded. */
export function withRecordedRefusals(
  tool: Tool,
  mock: MockTool,
  rules: readonly Rule[],
  paths?: MovedPaths,
): Tool {
  const invalid = new WeakSet<JsonObject>();
  return {
    ...tool,
    async parse(args) {
      const parsed = await tool.parse(args);
      if ("value" in parsed) return parsed;
      const recorded = new CallArguments(args, args, mock, paths).choose(rules.map((rule) => ({ rule })));
      if (!recorded.some(({ rule }) => rule.exact)) return parsed;
      invalid.add(args);
      return { value: args };
    },
    call(args, context) {
      if (invalid.has(args)) context.notes.arguments_valid = false;
      return tool.call(args, context);
    },
  };
}

export function replayPrompt(
  name: string,
  replies: readonly PromptReply[],
  args: JsonObject,
): ReturnType<Prompt["get"]> {
  const gaps = replies.map((reply) => differences(asObject(reply.arguments), args, true));
  const reply = replies[gaps.findIndex((gap) => gap.length === 0)];
  if (reply) return reply.result as Awaited<ReturnType<Prompt["get"]>>;
  const [nearest] = gaps.sort((a, b) => a.length - b.length);
  if (!nearest) throw unrecorded("prompt", name);
  const reasons = nearest.slice(0, 5).map((difference) => describeDifference(difference)).join("; ");
  throw invalidParams(`No reply of the prompt ${quote(name)} matches. The nearest differs: ${reasons}.`);
}

export function unrecorded(kind: "prompt" | "resource", name: string): RpcError {
  return invalidParams(`The ${kind} ${quote(name, 200)} was never recorded. Record it, or give it content.`);
}
