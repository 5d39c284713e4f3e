import { asObject, asString, type JsonObject, tryParse } from "../../base/json.ts";
import { checkArguments, note } from "../reply-parts.ts";
import { callOf, jsonText } from "../request-parts.ts";
import type { Reply, ToolCall } from "../round.ts";

/** Joins Chat Completions' `tool_calls` deltas into the calls that the model meant. */
export class CallDeltas {
  readonly #byIndex = new Map<number, ToolCall>();
  readonly #byId = new Map<string, ToolCall>();

  constructor(private readonly reply: Reply) {}

  add(delta: JsonObject): void {
    const { name, arguments: input } = asObject(delta.function);
    const part = callOf(delta.id, name, input);
    const index = typeof delta.index === "number" ? delta.index : undefined;
    if (index === undefined) note(this.reply, "delta_without_index");
    checkArguments(this.reply, input);

    const call = this.#callFor(part, index);
    if (index !== undefined) this.#byIndex.set(index, call);
    if (part.id) this.#byId.set(part.id, call);
    call.id ??= part.id;
    if (part.name && part.name === call.name) note(this.reply, "name_repeated");
    else call.name += part.name;
    // An object is whole, so it stands in for an empty one that came before it.
    call.arguments = asString(input) === undefined && part.arguments && call.arguments === "{}"
      ? jsonText(input)
      : call.arguments + part.arguments;
  }

  #callFor(part: ToolCall, index: number | undefined): ToolCall {
    const { calls } = this.reply;
    const placed = index === undefined ? calls.at(-1) : this.#byIndex.get(index);
    const known = placed && part.id && part.id !== placed.id ? this.#byId.get(part.id) : undefined;
    const open = known ?? placed;
    if (open && !beginsAnother(part, open)) return open;
    // Some servers count the index up with each fragment of one call.
    if (!open && !part.name && !part.id && calls.length > 0 && !isWhole(calls.at(-1)!)) return calls.at(-1)!;
    if (placed && index !== undefined) note(this.reply, "index_reused");
    const call: ToolCall = { id: undefined, name: "", arguments: "" };
    calls.push(call);
    return call;
  }
}

/** A new id alone is not enough: some servers mint one for each fragment. */
function beginsAnother(part: ToolCall, open: ToolCall): boolean {
  const newId = part.id !== undefined && open.id !== undefined && part.id !== open.id;
  if (!part.name) return newId && part.arguments.startsWith("{") && isWhole(open);
  if (newId) return true;
  if (part.name !== open.name) return open.name !== "" && open.arguments !== "";
  return part.arguments.trimStart().startsWith("{") && isWhole(open);
}

function isWhole(call: ToolCall): boolean {
  return call.arguments.trimEnd().endsWith("}") && tryParse(call.arguments) !== undefined;
}
