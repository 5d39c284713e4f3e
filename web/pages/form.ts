import { html } from "hono/html";
import { HTTPException } from "hono/http-exception";
import { readCapped } from "../../base/body.ts";
import { UserError } from "../../base/errors.ts";
import { isObject, tryParse } from "../../base/json.ts";
import { formatBytes, quote } from "../../base/text.ts";
import type { Html } from "./shell.ts";

const MAX_FORM_BYTES = 2 ** 20;

/** The fields of a form, or of a JSON object of texts. */
export async function readForm(request: Request): Promise<Map<string, string>> {
  const body = await readCapped(request, MAX_FORM_BYTES);
  if (body === undefined) {
    const message = `The form is over the limit of ${formatBytes(MAX_FORM_BYTES)}. Send less text.`;
    throw new HTTPException(413, { message });
  }
  // curl -d labels JSON as a form, where a brace would be percent-encoded.
  if (request.headers.get("content-type")?.includes("json") || body.startsWith("{")) return jsonFields(body);
  // A browser sends each line break of a text area as CRLF.
  return new Map(
    Array.from(new URLSearchParams(body), ([name, text]) => [name, text.replaceAll("\r\n", "\n")]),
  );
}

function jsonFields(body: string): Map<string, string> {
  const parsed = tryParse(body);
  // The Python lab's words, which its callers compare against.
  if (!isObject(parsed)) throw new UserError("invalid json");
  const fields = new Map<string, string>();
  for (const [name, value] of Object.entries(parsed)) {
    if (typeof value === "string") fields.set(name, value);
    else if (value !== null) throw new UserError(`The field ${quote(name)} must be text.`);
  }
  return fields;
}

export function option(value: string, label: string, chosen: boolean): Html {
  return chosen
    ? html`<option value="${value}" selected>${label}</option>`
    : html`<option value="${value}">${label}</option>`;
}
