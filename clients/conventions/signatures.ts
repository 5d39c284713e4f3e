import type { JsonObject } from "../../base/json.ts";
import type { OfferedTool } from "../../wires/round.ts";
import { bracketed, literalIn } from "./literals.ts";

const TYPES: [RegExp, string][] = [
  [/^(?:array|list)\b|\[\]$/i, "array"],
  [/^str(?:ing)?\b/, "string"],
  [/^int(?:eger)?\b/, "integer"],
  [/^(?:number|float)\b/, "number"],
  [/^bool(?:ean)?\b/, "boolean"],
  [/^(?:object|dict|Record)\b/, "object"],
];
const MAX_DEPTH = 8;
const MAX_CHARS = 500_000;

/** The tools that a prompt declares as Python functions with docstrings. */
export function pythonTools(prompt: string): OfferedTool[] {
  const functions = prompt.slice(0, MAX_CHARS).matchAll(/^def (\w+)\((.*)\).{0,200}:\n\s+"""([^]*?)"""/gm);
  return Array.from(functions, ([, name, signature, docstring]) => {
    const [description, notes = ""] = docstring!.split(/\n\s*Args:\n/);
    const declared = [...signature!.matchAll(/(?:^|, )(\w+): (\[[^\]]*\]|[^,=]+)(=)?/g)];
    const noteOn = (key: string): string | undefined => new RegExp(`^ +${key}: (.*)`, "m").exec(notes)?.[1];
    const properties = declared.map((
      [, key, type],
    ) => [key, { ...schemaOf(type!), description: noteOn(key!) }]);
    const required = declared.filter(([, , type, preset]) => !preset && !/null|None/.test(type!));
    return {
      name: name!,
      description: description!.trim(),
      parameters: {
        type: "object",
        properties: Object.fromEntries(properties),
        required: required.map(([, key]) => key),
      },
    };
  });
}

/** The tools that a text declares as TypeScript methods of `tools`, each after its description. */
export function typeScriptTools(text: string): OfferedTool[] {
  const sections = text.slice(0, MAX_CHARS).split(/^### .*\n/m);
  return sections.flatMap((section) => {
    const found = /declare const tools: \{\s*([\w$]+)\(/.exec(section);
    if (!found) return [];
    const parameter = bracketed(section, found.index + found[0].length - 1) ?? "";
    const type = parameter.replace(/^\w+\??: /, "");
    return [{
      name: found[1]!,
      description: section.slice(0, found.index).replace(/^.*declaration:\n```\w*\n$/m, "").trim(),
      ...type.startsWith("{") ? { parameters: schemaOf(type) } : type === "string" && { freeform: true },
    }];
  });
}

function schemaOf(written: string, depth = 0): JsonObject {
  const type = written.trim();
  if (depth > MAX_DEPTH) return {};
  if (type.startsWith("{")) return objectSchema(bracketed(type, 0) ?? "", depth);
  const item = /^Array<([^]*)>/.exec(type)?.[1];
  if (item) return { type: "array", items: schemaOf(item, depth + 1) };
  const members = /^["\d]/.test(type) ? literalIn(`[${type.replaceAll(" | ", ",")}]`) : undefined;
  if (members) return { enum: members };
  const named = TYPES.find(([pattern]) => pattern.test(type))?.[1];
  return named ? { type: named } : {};
}

function objectSchema(body: string, depth: number): JsonObject {
  const member = /\s*((?:\/\/.*\n\s*)*)"?([\w$.-]+)"?(\?)?: ([^;{]*)/y;
  const properties: [string, JsonObject][] = [];
  const required: string[] = [];
  for (let found; (found = member.exec(body));) {
    const [, comment, key, optional, start] = found;
    const nested = body[member.lastIndex] === "{" ? bracketed(body, member.lastIndex) ?? "" : "";
    const end = (body + ";").indexOf(";", member.lastIndex + nested.length);
    const description = comment!.replace(/^\s*\/\/ ?/gm, "").trim();
    properties.push([key!, {
      ...schemaOf(start + body.slice(member.lastIndex, end), depth + 1),
      description,
    }]);
    if (!optional) required.push(key!);
    member.lastIndex = end + 1;
  }
  return { type: "object", properties: Object.fromEntries(properties), required };
}
