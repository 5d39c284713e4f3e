import { asObject } from "../base/json.ts";

/** MCP Apps lets a server keep a tool for its own page. A host must not show that one to the model. */
export function isForModel(tool: unknown): boolean {
  const { visibility } = asObject(asObject(asObject(tool)._meta).ui);
  return !Array.isArray(visibility) || visibility.includes("model");
}
