import { asArray, type JsonObject, spelled, valueAt } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import type { Call } from "../call.ts";
import type { Completions } from "../catalog.ts";
import { invalidParams, optionalObject, requireString } from "../jsonrpc.ts";
import { findPrompt } from "./prompts.ts";

/** The most that the protocol allows in one answer. */
const MAX_VALUES = 100;

export function complete(call: Call): JsonObject {
  const completions = completionsOf(call, optionalObject(call.params, "ref"));
  const argument = optionalObject(call.params, "argument");
  const typed = requireString(argument, "value").toLowerCase();
  const values = asArray(valueAt(completions, [requireString(argument, "name")]))
    .filter((value) => spelled(value).toLowerCase().startsWith(typed));
  return {
    completion: {
      values: values.slice(0, MAX_VALUES),
      total: values.length,
      hasMore: values.length > MAX_VALUES,
    },
  };
}

function completionsOf(call: Call, ref: JsonObject): Completions | undefined {
  if (ref.type === "ref/prompt") return findPrompt(call, requireString(ref, "name")).completions;
  if (ref.type !== "ref/resource") throw invalidParams(`"ref.type" must be "ref/prompt" or "ref/resource".`);
  const uri = requireString(ref, "uri");
  const { catalog, resources } = call.server.served;
  const template = catalog.templates?.find(({ definition }) => definition.uriTemplate === uri);
  if (!template && !resources.has(uri)) throw invalidParams(`Unknown resource template: ${quote(uri)}.`);
  return template?.completions;
}
