import { dropCopiesOf } from "../base/memory.ts";
import type { Row } from "./row.ts";

const SLICE_LENGTH = 2 ** 20;

export function hasHugeRequest({ request }: Row): boolean {
  return typeof request?.body === "string" && request.body.length >= 4 * SLICE_LENGTH;
}

/** What `JSON.stringify` gives. For one string V8 sets aside eight times its size, so a huge request goes in slices. */
export function rowJson(row: Row): string {
  if (!hasHugeRequest(row)) return JSON.stringify(row);
  const body = row.request!.body!;
  dropCopiesOf(body);
  const mark = crypto.randomUUID();
  const [before, after] = JSON.stringify({ ...row, request: { ...row.request, body: mark } }).split(mark);
  const parts = [before];
  for (let start = 0, end; start < body.length; start = end) {
    end = start + SLICE_LENGTH;
    // Half a surrogate pair would be written as an escape.
    if (body.codePointAt(end - 1)! > 0xffff) end++;
    parts.push(JSON.stringify(body.slice(start, end)).slice(1, -1));
  }
  const json = [...parts.splice(0), after].join("");
  dropCopiesOf(json);
  return json;
}
