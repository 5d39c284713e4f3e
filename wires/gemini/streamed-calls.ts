import { asString, type JsonObject } from "../../base/json.ts";
import { listOf } from "./proto-json.ts";

type Holder = Record<string | number, unknown>;

const STEP = /\.([^.[]+)|\[(\d+)\]|\[(['"])(.*?)\3\]/g;

/** Whole calls. Vertex AI can stream one as a name, then values by JSON path, for as long as `willContinue` is set. */
export function joinCalls(pieces: JsonObject[]): JsonObject[] {
  const calls: JsonObject[] = [];
  const continued = new Set<unknown>();
  let open: JsonObject | undefined;
  for (const { id, name, args, partialArgs, willContinue } of pieces) {
    if (!open || name) {
      // An empty piece closes a call, even one that did not promise more.
      if (calls.length > 0 && !name && !args && !partialArgs) continue;
      calls.push(open = { id, name });
      continued.clear();
    }
    open.id ??= id;
    if (args !== undefined) open.args = structuredClone(args);
    for (const partial of listOf(partialArgs)) {
      setValue(open, partial, continued.has(partial.jsonPath));
      if (partial.willContinue) continued.add(partial.jsonPath);
      else continued.delete(partial.jsonPath);
    }
    if (!willContinue && continued.size === 0) open = undefined;
  }
  return calls;
}

function setValue(call: JsonObject, partial: JsonObject, appends: boolean): void {
  const steps = [...(asString(partial.jsonPath) ?? "").matchAll(STEP)].map(([, key, index, , quoted]) =>
    index === undefined ? key ?? quoted! : Number(index)
  );
  let holder: Holder = call;
  let key: string | number = "args";
  for (const step of steps) {
    const held: unknown = Object.hasOwn(holder, key) ? holder[key] : undefined;
    const fits = typeof held === "object" && held !== null &&
      Array.isArray(held) === (typeof step === "number");
    const next: Holder = fits ? held : typeof step === "number" ? [] : Object.create(null);
    put(holder, key, next);
    holder = next;
    // Elements come in order, so a far index cannot make a huge array.
    key = Array.isArray(next) ? Math.min(Number(step), next.length) : step;
  }
  const value = partial.stringValue ?? partial.numberValue ?? partial.boolValue;
  const sofar = appends ? asString(holder[key]) : undefined;
  put(holder, key, sofar === undefined ? value ?? null : sofar + (asString(value) ?? ""));
}

/** Plain assignment would follow a key named `__proto__`. */
function put(holder: Holder, key: string | number, value: unknown): void {
  Object.defineProperty(holder, key, { value, enumerable: true, writable: true, configurable: true });
}
