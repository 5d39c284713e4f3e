import { asObject } from "../../base/json.ts";
import { ToolIndex } from "../../tools/search/rank.ts";
import { listOf } from "../../diagnosis/finding.ts";
import { rewriteSchema } from "../../schema/rewrite.ts";
import { offeredName, wraps } from "../../diagnosis/signs/names.ts";
import { promptOf } from "../../diagnosis/turns/turn.ts";
import type { EditedRequest } from "../../wires/wire.ts";
import type { Failure } from "./failure.ts";

export type Variant = EditedRequest & { stream?: false };

export interface Change {
  id: string;
  hypothesis: string;
  /** What to do where it is confirmed. */
  fix: string;
  apply(failure: Failure): Variant;
}

const MOST_TOOLS = 5;
const PLAIN_KEYWORDS = ["type", "properties", "required", "items", "enum", "description"];
const IN_THE_PROMPT = { detail: "The tools are in the system prompt." };

export const CHANGES: Change[] = [{
  id: "not_streamed",
  hypothesis: "Streaming breaks it",
  fix: "Turn streaming off for requests with tools, or update the model server.",
  apply: ({ body, step }) =>
    step.exchange.round.stream
      ? { body, stream: false, detail: "stream: false" }
      : { detail: "It was not streamed." },
}, {
  id: "tool_choice_required",
  hypothesis: "The call has to be forced",
  fix: "Force the call in this way where one is needed. " +
    "If the endpoint refused automatic choice, turn its tool parser on.",
  apply: forceCall,
}, {
  id: "fewer_tools",
  hypothesis: "Other tools get in the way",
  fix: "Offer fewer tools at a time. Run doctor to see whether one of the others is at fault.",
  apply: keepRelevantTools,
}, {
  id: "simple_schemas",
  hypothesis: "The schemas are too complex",
  fix: "Inline references, and drop unions and constraints. doctor names what providers refuse.",
  apply: simplifySchemas,
}, {
  id: "no_system_prompt",
  hypothesis: "The system prompt interferes",
  fix: "Shorten the system prompt, and take out what it says about the form of replies or calls.",
  apply: dropSystemPrompt,
}];

function forceCall({ body, cause, step, wire, turn, wantsCall }: Failure): Variant {
  const { toolChoice } = step.exchange.round;
  if (step.prompted) return IN_THE_PROMPT;
  if (!wire.edits.forceCall) return { detail: "This form of request has no tool_choice." };
  const named = typeof toolChoice === "object" && cause === "TOOL_CHOICE_IGNORED"
    ? toolChoice.name
    : undefined;
  if (toolChoice !== "auto" && toolChoice !== "none" && named === undefined) {
    return { detail: "A call was forced already." };
  }
  if (!wantsCall && turn.steps.length > 1) return { detail: "An answer was due, not a call." };
  const forced = wire.edits.forceCall(body);
  if (!forced.body || named === undefined) return forced;
  if (!step.tools.some(({ name }) => name === named)) return { detail: "The forced tool was not offered." };
  // llama.cpp ignores a choice that names a tool. This asks for the same in a form that it knows.
  const alone = wire.edits.mapTools(forced.body, (tool) => tool.name === named ? tool : undefined);
  return { body: alone, detail: `${forced.detail}, and only ${named}` };
}

/** A tool that the model meant always stays, or calling another would pass for a cure. */
function keepRelevantTools({ body, step, wire, expectTool }: Failure): Variant {
  if (step.prompted) return IN_THE_PROMPT;
  const { tools, calls, exchange: { round: { messages, toolChoice, reply } } } = step;
  if (tools.length < 2) return { detail: "There is no tool to take away." };
  const meant = [...calls.map(({ name }) => offeredName(name, tools)), asObject(toolChoice).name];
  const named = new Set(reply?.error ? [] : reply?.text.match(/[\w.-]*\w/g));
  const needed = tools.filter(({ name }) =>
    meant.includes(name) || named.has(name) || (expectTool !== undefined && wraps(name, expectTool))
  );
  const limit = Math.min(MOST_TOOLS, Math.floor(tools.length / 2));
  const ranked = new ToolIndex(tools).search(promptOf(messages)?.text ?? "", limit).map(({ tool }) => tool);
  const kept = [...new Set([...needed, ...ranked])].slice(0, Math.max(limit, needed.length)).map(({ name }) =>
    name
  );
  if (kept.length === 0) return { detail: "No tool shares a word with the prompt." };
  if (tools.every(({ name }) => kept.includes(name))) return { detail: "The reply names every tool." };
  return {
    body: wire.edits.mapTools(body, (tool) => kept.includes(tool.name) ? tool : undefined),
    detail: `${kept.length} of ${tools.length} tools: ${listOf(kept)}`,
  };
}

function simplifySchemas({ body, step, wire }: Failure): Variant {
  if (step.prompted) return IN_THE_PROMPT;
  let changed = 0;
  const simpler = wire.edits.mapTools(body, (tool) => {
    const schema = tool.parameters;
    if (!schema) return tool;
    const plain = rewriteSchema(schema, {
      drops: (word) => !PLAIN_KEYWORDS.includes(word),
      collapsesUnions: true,
    });
    if (JSON.stringify(plain) === JSON.stringify(schema)) return tool;
    changed++;
    return { ...tool, parameters: plain };
  });
  if (changed === 0) return { detail: "The schemas are simple already." };
  return { body: simpler, detail: `${changed} of ${step.tools.length} schemas simplified` };
}

function dropSystemPrompt({ body, step, wire }: Failure): Variant {
  if (step.prompted) return IN_THE_PROMPT;
  const { messages } = step.exchange.round;
  if (!messages.some(({ role, text }) => role === "system" && text)) return { detail: "There is none." };
  if (messages.every(({ role }) => role === "system")) return { detail: "There is no other message." };
  return { body: wire.edits.withoutSystemPrompt(body), detail: "no system prompt" };
}
