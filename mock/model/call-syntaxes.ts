import { isObject, spelled } from "../../base/json.ts";
import type { Call } from "./plan.ts";

/** How each family of models writes calls. A server without the matching parser passes this on as text. */
export const SYNTAXES = {
  hermes: (calls) => calls.map((call) => `<tool_call>\n${JSON.stringify(call)}\n</tool_call>`).join("\n"),
  qwen: (calls) => calls.map(qwenXml).join("\n"),
  llama: (calls) =>
    calls.map((call) => JSON.stringify({ name: call.name, parameters: call.arguments })).join("; "),
  pythonic: (calls) => `[${calls.map(pythonCall).join(", ")}]`,
  mistral: (calls) => `[TOOL_CALLS]${JSON.stringify(calls)}`,
  harmony: (calls) => calls.map(harmonyMessage).join("<|start|>assistant"),
} satisfies Record<string, (calls: Call[]) => string>;

function qwenXml(call: Call): string {
  const parameters = Object.entries(call.arguments).map(([key, value]) =>
    `<parameter=${key}>\n${spelled(value)}\n</parameter>\n`
  );
  return `<tool_call>\n<function=${call.name}>\n${parameters.join("")}</function>\n</tool_call>`;
}

export function pythonCall(call: Call): string {
  return `${call.name}(${
    Object.entries(call.arguments).map(([key, value]) => `${key}=${python(value)}`).join(", ")
  })`;
}

function python(value: unknown): string {
  if (value === null) return "None";
  if (typeof value === "boolean") return value ? "True" : "False";
  if (Array.isArray(value)) return `[${value.map(python).join(", ")}]`;
  if (!isObject(value)) return JSON.stringify(value);
  return `{${Object.entries(value).map(([key, held]) => `${python(key)}: ${python(held)}`).join(", ")}}`;
}

function harmonyMessage(call: Call): string {
  const message = JSON.stringify(call.arguments);
  return `<|channel|>commentary to=functions.${call.name} <|constrain|>json<|message|>${message}<|call|>`;
}
