import { withoutLoginAndQuery } from "../../base/credentials.ts";
import {
  type DataFile,
  dataFile,
  parseDataFile,
  parseJsonOrYaml,
  readTextFile,
} from "../../base/data-file.ts";
import { UserError } from "../../base/errors.ts";
import { asObject, isObject, valueAt } from "../../base/json.ts";
import { quote } from "../../base/text.ts";

/** How the output of `curl` or `curl -i` starts, and no JSON or mock in YAML does. */
const SAVED_REPLY = /^\s*(HTTP\/\d|(event|data|id|retry)?:)/;
const TRACE_ROW = /^\{"v":\d+,"at":/;

/** Reads JSON, YAML, or an HTTP reply that was saved as it came. */
export async function readMockFile(path: string, maxBytes?: number): Promise<DataFile> {
  if (/^https?:\/\//i.test(path)) {
    throw new UserError(
      `Cannot load ${
        withoutLoginAndQuery(path)
      }: mocks are read from files. Download a spec, or make a server's mock with "record".`,
    );
  }
  const text = await readTextFile(path, maxBytes);
  if (TRACE_ROW.test(text)) {
    throw new UserError(
      `Cannot load ${path}:1:1: this is a trace, where a mock file is expected. "record" makes one from a trace.`,
    );
  }
  const body = SAVED_REPLY.test(text) ? bodyOf(text) : undefined;
  return body === undefined ? await parseJsonOrYaml(text, path) : parseDataFile(body, path);
}

/** Each accepted shape as one object with sections. Places still point into the file. */
export function unwrap(file: DataFile): DataFile {
  const { value } = file;
  if (Array.isArray(value)) {
    const isFixtures = value.length > 0 && value.every((entry) => asObject(entry).tool && !entry.name);
    return dataFile({ [isFixtures ? "sequence" : "tools"]: value }, (path) => file.locate(path.slice(1)));
  }
  if (!isObject(value)) {
    throw file.error(
      [],
      `it holds ${quote(value, 40)}. Expected a list of tools, or an object with "tools".`,
    );
  }
  if (value.jsonrpc && value.error) {
    const message = quote(valueAt(value, ["error", "message"]), 200);
    throw file.error(
      ["error"],
      `this saved reply is an error (${message}). Save a tools/list that succeeded.`,
    );
  }
  if (isObject(value.result) && !value.tools) {
    return dataFile(value.result, (path) => file.locate(["result", ...path]));
  }
  return file;
}

/** The JSON of a reply, or of a stream's event with the result. The rest is blanked, so that places hold. */
function bodyOf(text: string): string | undefined {
  const parts = text.split(/(?<=\n\r?\n)/);
  const isStream = /^data: ?\{/m.test(text);
  const chosen = isStream
    ? parts.findLastIndex((event) => /^data:.*"(result|error)"/m.test(event))
    : parts.findIndex((part, index) => index > 0 && /^[[{]/.test(part));
  if (chosen === -1) return undefined;
  const before = blank(parts.slice(0, chosen).join(""));
  if (!isStream) return before + parts.slice(chosen).join("");
  return before + parts[chosen]!.replace(/^(data:|[^\r\n]*)/gm, blank);
}

function blank(text: string): string {
  return text.replace(/[^\r\n]/g, " ");
}
