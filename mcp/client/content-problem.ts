import { asObject, type JsonObject } from "../../base/json.ts";

/** Why clients cannot read the `content` of a tool's result, as words that follow "The result". */
export function contentProblem({ content = [] }: JsonObject): string | undefined {
  if (!Array.isArray(content)) return "has content that is not a list.";
  const index = content.findIndex((block) => typeof asObject(block).type !== "string");
  if (index !== -1) return `has content whose item ${index + 1} is not an object with a type.`;
}
