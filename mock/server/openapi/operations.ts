import type { DataFile } from "../../../base/data-file.ts";
import { asArray, asObject, asString, type JsonObject } from "../../../base/json.ts";
import { plural, quote } from "../../../base/text.ts";
import { MAX_TOOL_NAME } from "../../tool-name.ts";
import { type Parameter, parametersOf } from "./parameters.ts";
import { resolve, Unsupported } from "./refs.ts";

export interface Operation {
  /** The tool's name. */
  name: string;
  path: string;
  parameters: Parameter[];
  /** The operation as the spec has it. */
  source: JsonObject;
}

const OTHER_METHODS = ["post", "put", "patch", "delete", "head", "options", "trace", "query"];
const MAX_NAMED = 10;

/** The GET operations that can be served. `warn` hears of everything that is left out. */
export function operationsOf(file: DataFile, warn: (message: string) => void): Operation[] {
  const spec = asObject(file.value);
  const operations: Operation[] = [];
  const others: string[] = [];
  for (const [path, entry] of Object.entries(asObject(spec.paths))) {
    if (path.startsWith("x-")) continue;
    const tell = (what: string): void => warn(`${file.locate(["paths", path, "get"])}: GET ${path} ${what}.`);
    try {
      const item = resolve(spec, entry);
      others.push(...OTHER_METHODS.filter((method) => item[method]).map((m) => `${m.toUpperCase()} ${path}`));
      if (item.get) operations.push(operationOf(spec, path, item, tell));
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      tell(`is left out, because ${error.message}`);
    }
  }
  if (others.length > 0) {
    const named = others.slice(0, MAX_NAMED).join(", ") + (others.length > MAX_NAMED ? ", …" : "");
    const count = plural(others.length, "operation");
    warn(`${file.locate(["paths"])}: only GET is served. Left out ${count}: ${named}.`);
  }
  renameRepeats(operations, ({ path, name }, free) => {
    const place = file.locate(["paths", path, "get", "operationId"]);
    warn(`${place}: the name ${quote(name)} is taken, so GET ${path} is served as ${quote(free)}.`);
  });
  return operations;
}

function operationOf(spec: unknown, path: string, item: JsonObject, tell: (what: string) => void): Operation {
  const source = { summary: item.summary, ...resolve(spec, item.get) } as JsonObject;
  if (!path.startsWith("/")) throw new Unsupported('its path does not start with "/"');
  if (resolve(spec, source.requestBody).required) throw new Unsupported("it requires a request body");
  const declared = [...asArray(item.parameters), ...asArray(source.parameters)];
  const parameters = parametersOf(spec, path, declared, (why) => tell(`is served without its ${why}`));
  const name = toolName(asString(source.operationId) ?? "") || toolName(`get${path}`);
  return { name, path, parameters, source };
}

function toolName(text: string): string {
  if (/^[\w-]+$/.test(text)) return text.slice(0, MAX_TOOL_NAME);
  return text.split(/[^\w-]+/).filter(Boolean).join("_").slice(0, MAX_TOOL_NAME);
}

/** The first keeps its name, and no other operation's own name is given away. */
function renameRepeats(operations: Operation[], tell: (operation: Operation, free: string) => void): void {
  const taken = new Set(operations.map(({ name }) => name));
  const counts = new Map<string, number>();
  for (const operation of operations) {
    const { name } = operation;
    let count = (counts.get(name) ?? 0) + 1;
    if (count > 1) {
      const numbered = (): string => `${name.slice(0, MAX_TOOL_NAME - 1 - String(count).length)}_${count}`;
      while (taken.has(numbered())) count++;
      tell(operation, numbered());
      taken.add(operation.name = numbered());
    }
    counts.set(name, count);
  }
}
