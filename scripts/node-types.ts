// Writes the types of what Node.js tests hand to the lab, from the schemas that check it. Part of `deno task schema`.
import { compile, type JSONSchema } from "json-schema-to-typescript";
import * as z from "zod";
import { LAB_SETTINGS } from "../app/settings.ts";
import { MODEL_REPLY } from "../mock/model/script-schema.ts";
import { FAULT } from "../mock/server/faults/schema.ts";
import { RULE } from "../mock/server/rules/schema.ts";

const SCHEMAS = {
  Settings: LAB_SETTINGS.omit({ files: true, mock: true }),
  Rule: RULE,
  Fault: FAULT,
  Reply: MODEL_REPLY,
};

export async function nodeTypes(): Promise<string> {
  const types = Object.entries(SCHEMAS).map(([name, schema]) => {
    const json = z.toJSONSchema(schema, { io: "input", target: "draft-7" }) as JSONSchema;
    // Released programs give a fault's method as any string.
    delete json.properties?.method?.enum;
    return compile(json, name, { bannerComment: "", format: false, ignoreMinAndMaxItems: true });
  });
  const text = ["// Written by `deno task schema`.", ...await Promise.all(types)].join("\n");
  // One line for each comment, in place of three.
  return text.replace(/\/\*\*\n *\* (.*)\n *\*\//g, "/** $1 */");
}

if (import.meta.main) {
  await Deno.writeTextFile(new URL("../node/inputs.d.ts", import.meta.url), await nodeTypes());
}
