import { wireNamed } from "../../wires/wires.ts";
import { LRUCache } from "lru-cache";
import { asObject, isObject, type JsonObject, valueAt } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { type Misfit, misfits } from "../../schema/validate.ts";
import { parseCaptured } from "../../base/captured.ts";
import type { AntipatternId } from "../catalog/antipatterns.ts";
import { cite, type Finding } from "../finding.ts";
import { toolOf, type TrackedCall } from "./tracked-call.ts";

/** Each request brings its own copy of a schema, and compiling one costs more than a whole diagnosis. */
const knownSchemas = new LRUCache<string, JsonObject>({
  maxSize: 4 * 2 ** 20,
  sizeCalculation: (_, text) => text.length + 2000,
});
const firstCopies = new WeakSet<JsonObject>();

/** Whether a call's arguments parse and fit. What the client repaired or the server accepted is a warning. */
export async function checkArguments(tracked: TrackedCall, watched: boolean): Promise<Finding[]> {
  const { step, call, offered, listed, sent, ran, next } = tracked;
  if (step.exchange.blind || !offered || ((call.written || call.through) && call.arguments === "")) return [];
  const found = (id: AntipatternId, problem: string, coped = ran): Finding[] => [
    { id, detail: `The arguments for ${toolOf(tracked)} ${problem}`, places: tracked.places, coped },
  ];
  const unknown = !watched && !next;
  const isEmpty = call.arguments.trim() === "";
  const parsed = isEmpty ? {} : parseCaptured(call.arguments);
  const shown = `${cite(call.arguments, 120)}.`;
  if (parsed === undefined) {
    const atLimit = step.exchange.round.reply?.finish === "length";
    const isOpen = /^\s*\{\s*(?:"|$)/.test(call.arguments) && !/\}\s*$/.test(call.arguments);
    if (!atLimit && !isOpen) return found("ARGUMENTS_NOT_JSON", `are not JSON: ${shown}`);
    const where = atLimit ? "stop at the limit on output tokens" : "end in the middle";
    // A client that closes half a value and sends it has not coped.
    const lacksOnlyBrace = parseCaptured(`${call.arguments}}`) !== undefined;
    const guess = sent && !lacksOnlyBrace
      ? ` The client sent ${quote(sent.row.arguments, 120)} all the same.`
      : "";
    return found("ARGUMENTS_CUT_OFF", `${where}: ${shown}${guess}`, ran && lacksOnlyBrace);
  }
  if (holdsJson(parsed)) return found("ARGUMENTS_ENCODED_TWICE", `are JSON within a string: ${shown}`);
  if (!isObject(parsed)) return found("ARGUMENTS_NOT_JSON", `are not an object: ${shown}`);

  const [misfit] = await misfitsOf(
    listed?.inputSchema ?? offered.parameters,
    withoutNulls(parsed, offered.parameters),
  );
  if (misfit && listed && (await misfitsOf(offered.parameters, parsed)).length === 0) {
    const detail = `The model kept to the schema that it was offered for ${
      toolOf(tracked)
    }, which is looser than the server's: ${misfit.message}`;
    return [{ id: "SCHEMA_ALTERED", detail, places: tracked.places, coped: ran }];
  }
  if (misfit) {
    const id = misfit.keyword === "type" && holdsJson(valueAt(parsed, misfit.path))
      ? "ARGUMENTS_ENCODED_TWICE"
      : "ARGUMENTS_BREAK_SCHEMA";
    // A server that never looked at the arguments did not fail for them.
    const unread = sent !== undefined && (!sent.reply || (sent.row.response?.status ?? 200) > 400);
    return found(
      id,
      `do not fit its schema: ${misfit.message}${ran ? " The call ran all the same." : ""}`,
      ran || unread,
    );
  }
  const wentOut = sent !== undefined || ran;
  if (step.exchange.round.reply?.oddities.includes("arguments_not_text")) {
    return found("ARGUMENTS_AS_OBJECT", "came as an object, and not as JSON text.", wentOut || unknown);
  }
  const mayBeEmpty = wireNamed(step.exchange.round.wire)?.emptyArguments || wentOut || unknown;
  return isEmpty && !mayBeEmpty
    ? found("ARGUMENTS_EMPTY", "are an empty string, and the client did not send the call.")
    : [];
}

export async function misfitsOf(schema: unknown, value: unknown): Promise<Misfit[]> {
  if (!isObject(schema)) return [];
  return (await misfits(firstCopyOf(schema), value)).filter(({ keyword }) => keyword !== "timeout");
}

function firstCopyOf(schema: JsonObject): JsonObject {
  if (firstCopies.has(schema)) return schema;
  const text = JSON.stringify(schema);
  const known = knownSchemas.get(text);
  if (known) return known;
  knownSchemas.set(text, schema);
  firstCopies.add(schema);
  return schema;
}

function holdsJson(value: unknown): boolean {
  return typeof value === "string" && /^\s*[[{]/.test(value) && parseCaptured(value) !== undefined;
}

/** For strict mode a client makes optional parameters nullable, and takes the nulls out again. */
function withoutNulls(args: JsonObject, offered: JsonObject | undefined): JsonObject {
  const isNullable = (key: string): boolean =>
    JSON.stringify(asObject(offered?.properties)[key] ?? "").includes('"null"');
  const isPadding = offered?.additionalProperties === false;
  return Object.fromEntries(
    Object.entries(args).filter(([key, value]) => value !== null || !isPadding || !isNullable(key)),
  );
}
