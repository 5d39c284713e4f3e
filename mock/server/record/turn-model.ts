import { parse as parseLeniently } from "jsonc-parser";
import {
  asObject,
  DEFAULT_MAX_DEPTH,
  type JsonObject,
  nestsDeeperThan,
  tryParse,
} from "../../../base/json.ts";
import { searchToolIn } from "../../../clients/conventions/tool-search.ts";
import type { Diagnosed } from "../../../diagnosis/diagnoser.ts";
import { type Call, listedAs, type Step, type Turn } from "../../../diagnosis/turns/turn.ts";

type ScriptedCall = { tool: string; arguments: JsonObject };

/** A script gives text and calls. What is wrong with their envelope takes a quirk of the mock model. */
const QUIRK_FOR: Record<string, string> = {
  TOO_MANY_TOOLS: "max-128-tools",
  TOOL_PARSER_OFF: "tool-parser-off",
  TOOL_CHOICE_IGNORED: "ignores-tool-choice",
  CALL_IN_REASONING: "call-in-reasoning",
  DELTA_WITHOUT_INDEX: "drops-index",
  INDEX_REUSED: "reuses-index",
  CALL_ID_UNUSABLE: "drops-call-id",
  STOP_FINISH_ENDS_LOOP: "finishes-with-stop",
  ARGUMENTS_AS_OBJECT: "arguments-as-object",
  ARGUMENTS_CUT_OFF: "arguments-cut-off",
  ARGUMENTS_ENCODED_TWICE: "arguments-encoded-twice",
};

export function quirkFor({ diagnosis }: Diagnosed): string | undefined {
  return QUIRK_FOR[diagnosis.antipattern_id ?? ""];
}

/** The model's replies, as the `model` section of a mock file. */
export function scriptOf({ turn, diagnosis }: Diagnosed, user: string | undefined): JsonObject[] {
  // With no request to a model, a script is what makes a client send the call again.
  if (turn.steps.length === 0) {
    const calls = turn.strays.slice(-1).flatMap(({ row: { tool, arguments: given } }) =>
      tool ? [{ tool, arguments: asObject(given) }] : []
    );
    return calls.length > 0 ? [{ user, calls }] : [];
  }
  const replies: JsonObject[] = [];
  let afterTool: string | undefined;
  for (const step of turn.steps) {
    const { reply } = step.exchange.round;
    if (!reply || reply.error) continue;
    const calls = step.calls.filter((call) => call.name && isScripted(call, step, diagnosis.antipattern_id))
      .flatMap((call) => directCalls(call, step, turn));
    if (calls.length === 0) {
      if (step.calls.some((call) => leadsToTools(call, step))) continue;
      // Prompt-based mode answers in a request of its own, even where it picked no tool.
      if (step.prompted && step.calls.length === 0 && step !== turn.steps.at(-1)) continue;
      // The reference client offers tools under the server's names.
      const renamed = (text: string, { name }: Call): string =>
        text.replaceAll(name, () => serversName(turn, name));
      return [...replies, {
        user,
        afterTool,
        text: step.calls.filter(({ name }) => name).reduce(renamed, reply.text),
      }];
    }
    replies.push({
      user,
      afterTool,
      calls,
      text: step.calls[0]!.written ? undefined : reply.text || undefined,
    });
    afterTool = calls[0]!.tool;
  }
  return replies;
}

/** Whether a call is of the client's search, dispatcher or program runner, which the reference client lacks. */
export function leadsToTools({ name, inner, program, sent }: Call, { tools }: Step): boolean {
  return Boolean(inner ?? program) || (sent.length === 0 && name === searchToolIn(tools)?.tool.name);
}

function directCalls(call: Call, step: Step, turn: Turn): ScriptedCall[] {
  const direct = (made: Call): ScriptedCall => ({
    tool: serversName(turn, made.name),
    arguments: argumentsOf(made),
  });
  if (!leadsToTools(call, step)) return [direct(call)];
  if (call.inner && call.sent.length === 0) return [direct({ ...call.inner, sent: [] })];
  return call.sent.map(({ row }) => ({ tool: row.tool ?? call.name, arguments: asObject(row.arguments) }));
}

/** A call that was written out stays text, unless the client ran it or a quirk will write it. */
function isScripted({ written, sent }: Call, { prompted }: Step, id: string | null): boolean {
  return !written || sent.length > 0 || written.inReasoning ||
    (prompted && id !== "PROMPTED_CALL_UNREADABLE");
}

function serversName(turn: Turn, name: string): string {
  const sent = turn.steps.flatMap(({ calls }) => calls).find((call) => call.name === name && call.sent[0]);
  return listedAs(turn, name)?.tool.name ?? sent?.sent[0]?.row.tool ?? name;
}

/** As the model meant them, since the quirk does the damage again. */
function argumentsOf({ arguments: text, sent }: Call): JsonObject {
  if (text === "") return asObject(sent[0]?.row.arguments);
  if (nestsDeeperThan(text, DEFAULT_MAX_DEPTH / 2)) return {};
  const parsed = tryParse(text) ?? parseLeniently(text);
  return asObject(typeof parsed === "string" ? tryParse(parsed) : parsed);
}
