// The requests that a mock file has answers for.
import { type JsonObject, sortedJson } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { textResult } from "../../mcp/catalog.ts";
import { RpcError } from "../../mcp/jsonrpc.ts";
import { literal, valueOfPattern } from "../server/match.ts";
import type { Mock } from "../server/mock.ts";
import { movedPaths } from "../server/record/moved-paths.ts";
import { answerOf } from "../server/rules/answer.ts";
import { START } from "../server/rules/scenario.ts";
import type { Rule } from "../server/rules/schema.ts";
import type { Outcome } from "./results.ts";

export interface Recorded extends Pick<Rule, "requires" | "unless" | "sets" | "times"> {
  method: "tools/call" | "prompts/get" | "resources/read";
  /** The tool, prompt or URI. */
  target: string;
  args: JsonObject;
  /** For people: the target and its arguments. */
  name: string;
  /** Equal for the answers to one request. */
  key: string;
  outcome: Outcome;
  /** Why it cannot be sent. */
  problem?: string;
}

export function recordedIn(mock: Mock): Recorded[] {
  const paths = movedPaths(mock.paths);
  const moved = <Value>(value: Value): Value => paths?.toCurrent.apply(value) ?? value;
  function request(
    method: Recorded["method"],
    target: string,
    pattern: JsonObject = {},
  ): Omit<Recorded, "outcome"> {
    const args = moved(valueOfPattern(pattern)) as JsonObject | undefined;
    const words = Object.entries(args ?? pattern).map(([key, value]) =>
      `${key}=${typeof value === "string" && /^[^\s"]{1,80}$/.test(value) ? value : quote(value)}`
    );
    return {
      method,
      target,
      args: args ?? {},
      name: [...method === "tools/call" ? [] : [method], target, ...words].join(" "),
      key: sortedJson([method, target, pattern]),
      problem: args ? undefined : "an argument is redacted, or is a pattern",
    };
  }
  const rules = mock.rules.map(({ requires, unless, sets, times, ...rule }): Recorded => {
    const call = request("tools/call", rule.tool, rule.arguments);
    const outcome = outcomeOf(moved(rule), call.args);
    const isScripted = !outcome || rule.state !== undefined || rule.call !== undefined;
    const problem = call.problem ??
      (isScripted ? "its rule is part of a scenario, or has no answer" : undefined);
    return { ...call, requires, unless, sets, times, outcome: outcome ?? {}, problem };
  });
  const fixtures = mock.sequence.map(({ tool, input, output }) => ({
    ...request("tools/call", tool, literal(input ?? {})),
    outcome: { result: textResult(typeof output === "string" ? output : JSON.stringify(output)) },
  }));
  const prompts = mock.prompts.flatMap(({ definition, replies = [] }) =>
    replies.map((reply) => ({
      ...request("prompts/get", definition.name, reply.arguments),
      outcome: { result: moved(reply.result) },
    }))
  );
  const reads = mock.resources.filter(({ recorded, text, blob }) => recorded && (text ?? blob) !== undefined)
    .map(({ definition, text, blob }) => ({
      ...request("resources/read", moved(definition.uri)),
      outcome: { result: text === undefined ? { blob } : { text: moved(text) } },
    }));
  return [...rules, ...fixtures, ...prompts, ...reads];
}

function outcomeOf(rule: Rule, args: JsonObject): Outcome | undefined {
  if (rule.task?.cancelled) return undefined;
  try {
    const result = answerOf(rule, { arguments: args, tool: rule.tool, call: 1, state: START });
    return result && { result };
  } catch (error) {
    if (!(error instanceof RpcError)) throw error;
    return { error: { code: error.code, message: error.message } };
  }
}
