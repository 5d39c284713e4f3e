import { asArray, asObject, asString, type JsonObject, sortedJson } from "../../../base/json.ts";
import { argumentsPattern } from "./patterns.ts";
import type { Reply } from "./replies.ts";

/** What resource reads and prompt gets gave. The format has one answer for each, so the first is kept. */
export class Contents {
  readonly #reads = new Map<string, JsonObject>();
  readonly #gets = new Map<string, { name: string; args: JsonObject; result: JsonObject }>();

  /** True where it is new. */
  add(method: string, { params, result }: Reply): boolean {
    if (!result) return false;
    return method === "resources/read" ? this.#addRead(params, result) : this.#addGet(params, result);
  }

  /** A URI that was read but never listed, such as one of a template, joins the list. */
  resources(listed: Map<string, JsonObject>): JsonObject[] {
    return Array.from(new Set([...listed.keys(), ...this.#reads.keys()]), (uri) => {
      const read = this.#reads.get(uri);
      const definition = listed.get(uri) ?? { uri, name: uri };
      return read ? { ...definition, ...read, ...definition } : definition;
    });
  }

  prompts(listed: Map<string, JsonObject>): JsonObject[] {
    const byName = Map.groupBy(this.#gets.values(), ({ name }) => name);
    return Array.from(new Set([...listed.keys(), ...byName.keys()]), (name) => {
      const definition = listed.get(name) ?? { name };
      const replies = byName.get(name)?.map(({ args, result }) => ({
        arguments: argumentsPattern(args),
        result,
      }));
      return replies ? { ...definition, replies } : definition;
    });
  }

  #addRead({ uri }: JsonObject, { contents }: JsonObject): boolean {
    if (typeof uri !== "string" || this.#reads.has(uri)) return false;
    const parts = asArray(contents).map(asObject);
    const { mimeType, text, blob } = parts.find((part) => part.uri === uri) ?? parts[0] ?? {};
    const content = typeof text === "string" ? { text } : isBase64(blob) && { blob };
    if (content) this.#reads.set(uri, { ...asString(mimeType) && { mimeType }, ...content });
    return Boolean(content);
  }

  #addGet({ name, arguments: given }: JsonObject, result: JsonObject): boolean {
    if (typeof name !== "string") return false;
    const args = asObject(given);
    const key = sortedJson([name, args]);
    if (this.#gets.has(key)) return false;
    this.#gets.set(key, { name, args, result });
    return true;
  }
}

/** Anything else would keep the whole file from loading. */
function isBase64(value: unknown): boolean {
  return typeof value === "string" && value.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(value);
}
