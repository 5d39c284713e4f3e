import { detached } from "../../base/flat.ts";
import { asArray, asObject, asString } from "../../base/json.ts";
import type { Sent } from "./turn.ts";

const MIN_LENGTH = 64 * 2 ** 10;
/** Enough to tell whether a client passed it on as text. */
const KEPT = 64;

/** A call whose result keeps only the start of each large image, sound or file. A row holds each of them three times. */
export function withoutMediaData(sent: Sent): Sent {
  const { row, reply } = sent;
  let body = row.response?.body ?? "";
  const result = asObject(reply?.result);
  if (body.length < MIN_LENGTH || !Array.isArray(result.content)) return sent;
  const whole = body;
  function shortened(holder: unknown, key: string): unknown {
    const data = asString(asObject(holder)[key]) ?? "";
    if (data.length < MIN_LENGTH) return holder;
    const start = detached(data.slice(0, KEPT));
    const at = body.indexOf(start);
    if (at !== -1 && body.slice(at, at + data.length) === data) {
      body = body.slice(0, at + KEPT) + body.slice(at + data.length);
    }
    return { ...asObject(holder), [key]: start };
  }
  const content = asArray(result.content).map((block) => {
    const { type, resource } = asObject(block);
    if (type === "resource") return { ...asObject(block), resource: shortened(resource, "blob") };
    return type === "image" || type === "audio" ? shortened(block, "data") : block;
  });
  const response = body === whole ? row.response : { ...row.response, body: detached(body) };
  return {
    ...sent,
    row: { ...row, result: undefined, response },
    reply: { ...reply, result: { ...result, content } },
  };
}
