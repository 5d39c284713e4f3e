// AWS's binary event stream. A message is a prelude (two lengths and their CRC), headers, a payload and a CRC.
// AWS's own codec loads slowly and throws at a damaged message, which a trace has to show.
import { Buffer } from "node:buffer";
import { crc32 } from "node:zlib";
import { asObject, tryParse } from "./json.ts";

export const EVENT_STREAM_TYPE = "application/vnd.amazon.eventstream";

const PRELUDE_BYTES = 12;
const CRC_BYTES = 4;
const STRING = 7;
/** The size of a header's value, by its type. The two that are missing state their own. */
const VALUE_BYTES = [0, 0, 1, 2, 4, 8, undefined, undefined, 8, 16];
const MAX_BYTES_KEPT = 16 * 2 ** 20;

export function encodeMessage(headers: Record<string, string>, payload: string): Uint8Array {
  const head = Buffer.concat(
    Object.entries(headers).flatMap(([name, value]) => [
      Buffer.of(name.length),
      Buffer.from(name),
      Buffer.of(STRING, value.length >> 8, value.length),
      Buffer.from(value),
    ]),
  );
  const message = Buffer.concat(
    [Buffer.alloc(PRELUDE_BYTES), head, Buffer.from(payload), Buffer.alloc(CRC_BYTES)],
  );
  message.writeUInt32BE(message.length);
  message.writeUInt32BE(head.length, 4);
  message.writeUInt32BE(crc32(message.subarray(0, 8)), 8);
  message.writeUInt32BE(crc32(message.subarray(0, -CRC_BYTES)), message.length - CRC_BYTES);
  return message;
}

export function startsWithMessage(bytes: Buffer): boolean {
  return bytes.length >= PRELUDE_BYTES && crc32(bytes.subarray(0, 8)) === bytes.readUInt32BE(8) &&
    bytes.readUInt32BE() >= PRELUDE_BYTES + bytes.readUInt32BE(4) + CRC_BYTES;
}

/** A whole stream as a row holds it. */
export function transcribe(bytes: Uint8Array): { body: string; base64?: string } {
  const transcript = new Transcript();
  return { body: transcript.write(bytes) + transcript.end(), base64: transcript.base64 };
}

/** Writes each message as a server-sent event, so that all which reads, redacts or shows a body can. */
export class Transcript {
  readonly #kept: Uint8Array[] = [];
  #size = 0;
  #unread: Uint8Array[] = [];
  #missing = PRELUDE_BYTES;

  /** The bytes as they came. Undefined past the limit. */
  get base64(): string | undefined {
    return this.#size > MAX_BYTES_KEPT
      ? undefined
      : Buffer.concat(this.#kept).toString("base64") || undefined;
  }

  /** The text of the messages that these bytes complete. */
  write(chunk: Uint8Array): string {
    const copy = Buffer.from(chunk);
    if ((this.#size += copy.length) <= MAX_BYTES_KEPT) this.#kept.push(copy);
    this.#unread.push(copy);
    if ((this.#missing -= copy.length) > 0) return "";
    let [text, rest] = ["", Buffer.concat(this.#unread)];
    while (startsWithMessage(rest) && rest.readUInt32BE() <= rest.length) {
      text += textOf(rest.subarray(0, rest.readUInt32BE()));
      rest = rest.subarray(rest.readUInt32BE());
    }
    const wanted = startsWithMessage(rest) ? rest.readUInt32BE() : PRELUDE_BYTES;
    // After a damaged prelude there is no telling where a message starts.
    const lost = wanted <= rest.length || wanted > MAX_BYTES_KEPT;
    this.#unread = lost ? [] : [rest];
    this.#missing = lost ? PRELUDE_BYTES : wanted - rest.length;
    return lost ? text + damaged(rest) : text;
  }

  /** The text of a message that broke off. */
  end(): string {
    const rest = Buffer.concat(this.#unread.splice(0));
    return rest.length > 0 ? damaged(rest) : "";
  }
}

function textOf(message: Buffer): string {
  const checked = message.subarray(0, -CRC_BYTES);
  if (crc32(checked) !== message.readUInt32BE(checked.length)) return damaged(message);
  const payloadAt = PRELUDE_BYTES + message.readUInt32BE(4);
  const headers = headersOf(message.subarray(PRELUDE_BYTES, payloadAt));
  const payload = checked.toString("utf8", payloadAt);
  const { bytes, message: said = payload } = asObject(tryParse(payload));
  const type = headers.get(":event-type");
  if (type === undefined) {
    const type = headers.get(":exception-type") ?? headers.get(":error-code");
    return event(JSON.stringify({ error: { type, message: headers.get(":error-message") ?? said } }));
  }
  // A chunk wraps an event of the model's own API.
  if (type === "chunk" && typeof bytes === "string") return event(Buffer.from(bytes, "base64").toString());
  return event(`{${JSON.stringify(type)}:${payload || "{}"}}`);
}

function headersOf(bytes: Buffer): Map<string, string> {
  const headers = new Map<string, string>();
  for (let at = 0; at < bytes.length;) {
    const typeAt = at + 1 + bytes[at]!;
    const fixed = VALUE_BYTES[bytes[typeAt] ?? 0];
    const start = typeAt + (fixed === undefined ? 3 : 1);
    if (start > bytes.length) break;
    const end = start + (fixed ?? bytes.readUInt16BE(typeAt + 1));
    headers.set(bytes.toString("utf8", at + 1, typeAt), bytes.toString("utf8", start, end));
    at = end;
  }
  return headers;
}

/** What it says stays in view, where redaction finds it. */
function damaged(bytes: Buffer): string {
  const text = bytes.toString().replace(
    /(?<="bytes": ?")[\w+/=]+/g,
    (wrapped) => Buffer.from(wrapped, "base64").toString(),
  );
  return event(`[not a whole message] ${text.replace(/[\p{Cc}\ufffd]+/gu, " ")}`);
}

function event(data: string): string {
  return `data: ${data.trim().replace(/[\r\n]+/g, " ")}\n\n`;
}
