import type { JsonObject } from "../../base/json.ts";
import type { Question } from "../../mcp/catalog.ts";
import { textBlock } from "./blocks.ts";

export const ROOTS: Question = { method: "roots/list", params: {} };

export function sampling(prompt: string, maxTokens = 100): Question {
  return {
    method: "sampling/createMessage",
    params: { messages: [{ role: "user", content: textBlock(prompt) }], maxTokens },
  };
}

export function form(message: string, properties: JsonObject, required = Object.keys(properties)): Question {
  return {
    method: "elicitation/create",
    params: { message, requestedSchema: { type: "object", properties, required } },
  };
}

export const DEFAULTS_FORM: Question = form("Review these defaults.", {
  name: { type: "string", default: "John Doe" },
  age: { type: "integer", default: 30 },
  score: { type: "number", default: 95.5 },
  status: { type: "string", enum: ["active", "inactive", "pending"], default: "active" },
  verified: { type: "boolean", default: true },
}, []);

const OPTIONS = { type: "string", enum: ["option1", "option2", "option3"] };

export const ENUMS_FORM: Question = form("Choose from each kind of list.", {
  untitledSingle: OPTIONS,
  titledSingle: { type: "string", oneOf: titled("Option") },
  legacyEnum: {
    type: "string",
    enum: ["opt1", "opt2", "opt3"],
    enumNames: ["Option One", "Option Two", "Option Three"],
  },
  untitledMulti: { type: "array", items: OPTIONS },
  titledMulti: { type: "array", items: { anyOf: titled("Choice") } },
}, []);

function titled(noun: string): JsonObject[] {
  return ["First", "Second", "Third"].map((place, i) => ({
    const: `value${i + 1}`,
    title: `${place} ${noun}`,
  }));
}
