import assert from "node:assert/strict";
import zlib from "node:zlib";
import { createHandler } from "../mod.ts";
import { runCli, tempDir } from "./support/process.ts";

const clientInfo = { name: "c", version: "1" };
const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo };
const ROUTES = [
  ["POST /mcp", { jsonrpc: "2.0", id: 1, method: "initialize", params }],
  ["POST /v1/chat/completions", { model: "lab-model", messages: [{ role: "user", content: "Hello" }] }],
  ["POST /v1/systemone", { state: "x", questions: { q: { type: "noul", instructions: "Is it?" } } }],
  ["PUT /_lab/state", { state: "open" }],
];
const CODINGS = {
  gzip: zlib.gzipSync,
  GZIP: zlib.gzipSync,
  deflate: zlib.deflateSync,
  br: zlib.brotliCompressSync,
  zstd: zlib.zstdCompressSync,
  identity: (text) => text,
};

async function send(lab, route, encoding, body) {
  const [method, path] = route.split(" ");
  const headers = {
    "content-type": "application/json",
    "content-length": String(body.length),
    "content-encoding": encoding,
    accept: "application/json, text/event-stream",
  };
  const response = await lab(new Request(`http://localhost${path}`, { method, headers, body }));
  return [response.status, await response.text()];
}

Deno.test("a compressed body is read on every route", async () => {
  await using lab = await createHandler({});
  for (const [route, value] of ROUTES) {
    for (const [encoding, compress] of Object.entries(CODINGS)) {
      const [status, text] = await send(lab, route, encoding, compress(JSON.stringify(value)));
      assert.ok(status < 300, `${route} ${encoding}: ${status} ${text}`);
    }
  }
});

Deno.test("an unknown encoding gets 415, damaged data 400, and what grows past the limit 413", async () => {
  await using lab = await createHandler({});
  const large = zlib.gzipSync(new Uint8Array(65 * 2 ** 20));
  for (const [route, value] of ROUTES) {
    const json = JSON.stringify(value);
    for (
      const [encoding, body, wanted, pattern] of [
        ["compress", json, 415, /Content-Encoding \\"compress/],
        ["gzip, br", json, 415, /Content-Encoding/],
        ["gzip", json, 400, /Cannot read the body as gzip/],
        ["gzip", zlib.gzipSync(json).subarray(0, -6), 400, /Cannot read the body as gzip/],
        ["zstd", zlib.zstdCompressSync(json).subarray(0, 8), 400, /Cannot read the body as zstd/],
        ["gzip", large, 413, /limit of/],
      ]
    ) {
      const [status, text] = await send(lab, route, encoding, body);
      assert.equal(status, wanted, `${route} ${encoding}: ${text}`);
      assert.match(text, pattern);
    }
  }
});

Deno.test("why blames a refused encoding, and not the Content-Type", async () => {
  using dir = tempDir();
  const log = `${dir.path}/trace.jsonl`;
  const lab = await createHandler({ log });
  await send(lab, "POST /mcp", "compress", "x");
  await lab.close();
  const { stdout } = await runCli(["why", log]);
  assert.match(stdout, /HEADERS_REFUSED[^]*Content-Encoding "compress"[^]*Fix: Send the body uncompressed/);
});
