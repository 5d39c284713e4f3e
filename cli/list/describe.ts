import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import { oneLine, quote } from "../../base/text.ts";
import { branchesOf, branchesOfArgument, choicesOf, typesOf } from "../../schema/branches.ts";

export function describe(item: unknown): string {
  const entry = asObject(item);
  const name = asString(entry.uri) ?? asString(entry.uriTemplate) ?? asString(entry.name);
  if (name === undefined) return `  (no name) ${oneLine(quote(item), 100)}`;
  const signature = "inputSchema" in entry || "arguments" in entry
    ? `(${parametersOf(entry).join(", ")})`
    : "";
  const about = asString(entry.description)?.trim();
  return `  ${oneLine(name + signature, 1000)}${about ? `\n      ${oneLine(about, 200)}` : ""}`;
}

function parametersOf({ inputSchema, arguments: ofPrompt }: JsonObject): string[] {
  if (!inputSchema) {
    return asArray(ofPrompt).map(asObject).map(({ name, required }) =>
      `${asString(name)}${required ? "" : "?"}`
    );
  }
  const objects = branchesOf(inputSchema, inputSchema);
  const required = objects.flatMap((object) => asArray(object.required));
  const names = new Set(objects.flatMap((object) => Object.keys(asObject(object.properties))));
  return Array.from(names, (name) => {
    const kinds = branchesOfArgument(inputSchema, name).flatMap((branch) => {
      const choices = choicesOf(branch);
      return choices && choices.length <= 6 ? choices.map((choice) => quote(choice, 30)) : typesOf(branch);
    });
    return `${name}${required.includes(name) ? "" : "?"}: ${[...new Set(kinds)].join(" | ") || "any"}`;
  });
}
