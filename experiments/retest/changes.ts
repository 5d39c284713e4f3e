import { asObject, isObject, type JsonObject, spelled, without } from "../../base/json.ts";
import { ToolIndex } from "../../tools/search/rank.ts";
import { listOf } from "../../trace/diagnosis/finding.ts";
import { rewriteSchema } from "../../trace/diagnosis/schema-rewrite.ts";
import { offeredName, wraps } from "../../trace/diagnosis/signs/names.ts";
import { promptOf } from "../../trace/diagnosis/turns/turn.ts";
import type { Failure } from "./failure.ts";
import { mapTools, WIRES } from "./wires.ts";

/** The changed request and what was done to it, or why the change does not apply. */
export type Variant = { body?: JsonObject; detail: string };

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
  apply: ({ body, leg }) =>
    leg.ask.round.stream
      ? { body: { ...without(body, ["stream_options"]), stream: false }, detail: "stream: false" }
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

function forceCall({ body, cause, leg, wire, turn, wantsCall }: Failure): Variant {
  const { forced } = WIRES[wire];
  const { toolChoice } = leg.ask.round;
  if (leg.prompted) return IN_THE_PROMPT;
  if (!forced || !body.tools) return { detail: "This form of request has no tool_choice." };
  const named = typeof toolChoice === "object" && cause === "TOOL_CHOICE_IGNORED"
    ? toolChoice.name
    : undefined;
  if (toolChoice !== "auto" && toolChoice !== "none" && named === undefined) {
    return { detail: "A call was forced already." };
  }
  if (!wantsCall && turn.legs.length > 1) return { detail: "An answer was due, not a call." };
  const given = asObject(body.tool_choice);
  if (given.type === "allowed_tools") {
    return { detail: "Replacing tool_choice would also allow other tools." };
  }
  const choice = isObject(forced) ? { ...without(given, ["name"]), ...forced } : forced;
  const detail = `tool_choice: ${JSON.stringify(forced)}`;
  if (named === undefined) return { body: { ...body, tool_choice: choice }, detail };
  if (!leg.tools.some(({ name }) => name === named)) return { detail: "The forced tool was not offered." };
  // llama.cpp ignores a choice that names a tool. This asks for the same in a form that it knows.
  const alone = mapTools(body, (tool) => tool.name === named ? tool : undefined);
  return { body: { ...alone, tool_choice: choice }, detail: `${detail}, and only ${named}` };
}

/** A tool that the model meant always stays, or calling another would pass for a cure. */
function keepRelevantTools({ body, leg, expectTool }: Failure): Variant {
  if (leg.prompted) return IN_THE_PROMPT;
  const { tools, calls, ask: { round: { messages, toolChoice, reply } } } = leg;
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
    body: mapTools(body, (tool) => kept.includes(spelled(tool.name)) ? tool : undefined),
    detail: `${kept.length} of ${tools.length} tools: ${listOf(kept)}`,
  };
}

function simplifySchemas({ body, leg }: Failure): Variant {
  if (leg.prompted) return IN_THE_PROMPT;
  let changed = 0;
  const simpler = mapTools(body, (tool) => {
    const key = "input_schema" in tool ? "input_schema" : "parameters";
    const schema = tool[key];
    if (!isObject(schema)) return tool;
    const plain = rewriteSchema(schema, {
      drops: (word) => !PLAIN_KEYWORDS.includes(word),
      collapsesUnions: true,
    });
    if (JSON.stringify(plain) === JSON.stringify(schema)) return tool;
    changed++;
    // Strict mode needs keywords that are now gone.
    return { ...tool, [key]: plain, ...tool.strict === true && { strict: false } };
  });
  if (changed === 0) return { detail: "The schemas are simple already." };
  return { body: simpler, detail: `${changed} of ${leg.tools.length} schemas simplified` };
}

function dropSystemPrompt({ body, leg }: Failure): Variant {
  if (leg.prompted) return IN_THE_PROMPT;
  const { messages } = leg.ask.round;
  if (!messages.some(({ role, text }) => role === "system" && text)) return { detail: "There is none." };
  if (messages.every(({ role }) => role === "system")) return { detail: "There is no other message." };
  const bare = without(body, ["system", "instructions"]);
  for (const key of ["messages", "input"]) {
    const list = bare[key];
    if (!Array.isArray(list)) continue;
    bare[key] = list.filter((item) =>
      asObject(item).tools || !/^(?:system|developer)$/.test(spelled(asObject(item).role))
    );
  }
  return { body: bare, detail: "no system prompt" };
}
