import type { JsonObject } from "../../base/json.ts";
import type { QuirkEntry } from "../../wires/mock-api.ts";
import type { Round } from "../../wires/round.ts";
import { ApiError } from "../../wires/api-error.ts";
import { SYNTAXES } from "./call-syntaxes.ts";
import { draftOf, type Intent } from "./decide.ts";
import type { Call } from "./plan.ts";
import type { Draft, DraftCall } from "../../wires/draft.ts";

/** A quirk that is the same behind every API. */
export interface Quirk extends QuirkEntry {
  /** Changes what the model sees, or throws a refusal. */
  request?(round: Round): Round;
  /** Damages the reply. Undefined leaves it whole. */
  reply?(intent: Intent, round: Round): Draft | undefined;
}

const TOOL_LIMIT: Quirk = {
  name: "max-128-tools",
  description: "Refuses more than 128 tools, as OpenAI does",
  stage: "offer",
  needs: ["over 128 tools"],
};

export const QUIRKS: Quirk[] = [
  TOOL_LIMIT,
  {
    name: "tool-parser-off",
    description: "Refuses automatic tool choice, as vLLM does without its tool flags",
    stage: "offer",
    request(round): Round {
      if (round.tools.length === 0 || round.toolChoice !== "auto") return round;
      throw new ApiError(
        '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set',
      );
    },
  },
  {
    name: "promises-call",
    description: "Promises a call and makes none",
    stage: "choose",
    reply: insteadOfCalls(([call]) =>
      `Sure, I'll call the ${call!.name} tool to look that up. One moment, please.`
    ),
  },
  {
    name: "invents-tool",
    description: "Calls a tool that was not offered",
    stage: "choose",
    reply: eachCall((_, { tools }) => {
      let name = "lookup_information";
      while (tools.some((tool) => tool.name === name)) name += "_v2";
      return { name };
    }),
  },
  {
    name: "ignores-tool-choice",
    description: "Answers in text although tool_choice forces a call",
    stage: "choose",
    needs: ["forced tool_choice"],
    reply(_, { toolChoice }): Draft | undefined {
      if (toolChoice === "auto" || toolChoice === "none") return;
      return draftOf({ text: "That is well known, so no lookup is needed.", calls: [] });
    },
  },
  asText("hermes", "Hermes <tool_call> JSON"),
  asText("qwen", "Qwen's XML"),
  asText("llama", "Llama's bare JSON"),
  asText("pythonic", "a Python list"),
  asText("mistral", "Mistral's [TOOL_CALLS]"),
  asText("harmony", "gpt-oss's harmony channels"),
  {
    name: "call-in-reasoning",
    description: "Writes the call inside reasoning_content, and no content",
    stage: "emit",
    reply({ calls }): Draft | undefined {
      if (calls.length === 0) return;
      return {
        text: "",
        reasoning: `A tool can answer this.\n${SYNTAXES.hermes(calls)}`,
        calls: [],
        finish: "stop",
      };
    },
  },
  {
    name: "drops-index",
    description: "Streams call deltas without an index",
    stage: "emit",
    needs: ["stream"],
    reply: (intent) => ({ ...draftOf(intent), oddity: "delta_without_index" }),
  },
  {
    name: "reuses-index",
    description: "Streams every call at index 0",
    stage: "emit",
    needs: ["stream", "parallel calls"],
    reply: (intent) => ({ ...draftOf(intent), oddity: "index_reused" }),
  },
  {
    name: "drops-call-id",
    description: "Sends calls without an id",
    stage: "emit",
    reply: eachCall(() => ({ id: undefined })),
  },
  {
    name: "finishes-with-stop",
    description: "Ends a reply that has calls with finish_reason stop",
    stage: "emit",
    reply: (intent) => ({ ...draftOf(intent), finish: "stop" }),
  },
  {
    name: "arguments-as-object",
    description: "Sends the arguments as an object, not as JSON text",
    stage: "arguments",
    reply: eachCall((call) => ({ arguments: call.arguments })),
  },
  {
    name: "arguments-cut-off",
    description: "Cuts the arguments off before their end",
    stage: "arguments",
    reply: eachCall((call) => {
      const whole = JSON.stringify(call.arguments);
      return { arguments: whole.slice(0, Math.floor(whole.length * 0.75)).toWellFormed() };
    }),
  },
  {
    name: "arguments-encoded-twice",
    description: "Encodes the arguments as JSON twice",
    stage: "arguments",
    reply: eachCall((call) => ({ arguments: JSON.stringify(JSON.stringify(call.arguments)) })),
  },
  {
    name: "arguments-wrong-type",
    description: "Gives the first argument a type that its schema does not allow",
    stage: "arguments",
    reply: eachCall((call) => ({ arguments: JSON.stringify(mistyped(call.arguments)) })),
  },
  {
    name: "empty-answer",
    description: "Says nothing once it has the result",
    stage: "answer",
    reply: (intent) => intent.fromResults ? draftOf({ text: "", calls: [] }) : undefined,
  },
];

function asText(family: keyof typeof SYNTAXES, syntax: string): Quirk {
  const description = `Writes the call as text, in ${syntax}`;
  return {
    name: `call-as-text-${family}`,
    description,
    stage: "emit",
    reply: insteadOfCalls(SYNTAXES[family]),
  };
}

function insteadOfCalls(write: (calls: Call[]) => string): Quirk["reply"] {
  return ({ calls }) => calls.length > 0 ? draftOf({ text: write(calls), calls: [] }) : undefined;
}

function eachCall(damage: (call: Call, round: Round) => Partial<DraftCall>): Quirk["reply"] {
  return (intent, round) => {
    const draft = draftOf(intent);
    return {
      ...draft,
      calls: draft.calls.map((call, index) => ({ ...call, ...damage(intent.calls[index]!, round) })),
    };
  };
}

/** Servers coerce "2024" to a number and back, so the value is wrapped, which none undoes. */
function mistyped(values: JsonObject): unknown {
  const [key] = Object.keys(values);
  if (key === undefined) return [];
  const value = values[key];
  return { ...values, [key]: typeof value === "object" && value !== null ? true : { value } };
}
