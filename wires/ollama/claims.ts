import { Buffer } from "node:buffer";
import { readCapped } from "../../base/body.ts";

const PEEK_BYTES = 2 ** 20;

/**
 * The chat page takes a `prompt` or a `heading` at any POST below `/api/`. Ollama's requests have `messages`, or name
 * a model and ask nothing. It goes by the start of the text, since the rest may be long or no valid JSON.
 */
export async function claims(request: Request, path: string): Promise<boolean> {
  if (request.method !== "POST") return !/\/(?:chat|show)$/.test(path);
  const start = await startOf(request).catch(() => "");
  if (!/^\s*\{/.test(start)) return false;
  return /"messages"\s*:\s*\[/.test(start) ||
    (/"(?:model|name)"\s*:/.test(start) && !/"(?:prompt|heading)"\s*:/.test(start));
}

async function startOf(request: Request): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  const { body } = request.clone();
  for await (const chunk of body?.values({ preventCancel: true }) ?? []) {
    chunks.push(chunk);
    if ((size += chunk.length) > PEEK_BYTES) break;
  }
  // Else the copy would keep all that the original reads. This ends only when the original has, so it is not awaited.
  body?.cancel().catch(() => {});
  const { url, method } = request;
  const headers = [...request.headers].filter(([name]) => name === "content-encoding");
  const copy = new Request(url, { method, headers, body: Buffer.concat(chunks) });
  return await readCapped(copy, 16 * PEEK_BYTES, {}) ?? "";
}
