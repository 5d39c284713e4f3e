import { asObject } from "../../base/json.ts";
import { checksumOf } from "../../trace/compactor.ts";
import { listen } from "../../web/listen.ts";
import type { Checks } from "./checks.ts";
import { INITIALIZE, read, ROOT, rpc } from "./fuzz/seeds.ts";
import { startRun } from "./peers.ts";
import { type Options, peakBytes, runLab, startServer } from "./processes.ts";

const TRACE = `${ROOT}fixtures/clients/librechat-healthy.jsonl`;

/** A sparse file of 1 GiB, which takes no room on the disk. */
function huge(name: string, start: string, end = ""): string {
  Deno.writeTextFileSync(name, start);
  Deno.truncateSync(name, 2 ** 30);
  Deno.writeTextFileSync(name, end, { append: true });
  return name;
}

function file(name: string, text: string): string {
  Deno.writeTextFileSync(name, text);
  return name;
}

/** Each piece is the one before it, twice. */
function compactBomb(): string {
  const pieces = ["a", ...Array.from({ length: 40 }, (_, n) => [n, n])];
  const compact = { series: "a", first: 0, pieces, fields: { "request.body": 40 } };
  const row = { v: 2, at: "2026-01-01T00:00:00Z", event: "a", request: { body: null } };
  return JSON.stringify({ ...row, compact, crc32: checksumOf([JSON.stringify(compact)]) });
}

export async function fileLimits(checks: Checks, cap: Options): Promise<void> {
  for (const folder of ["corpus", "qa"]) Deno.mkdirSync(folder);
  huge("corpus/a.md", "# A\n");
  for (const name of ["bugs", "test_cases"]) huge(`qa/${name}.json`, "[{");
  const big = huge("big.json", '{"tools":[');
  const laughs = Array.from({ length: 12 }, (_, n) => `x-${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]\n`)
    .join("");
  const serve = (...args: string[]): string[] => ["serve", "--port", "0", ...args];
  const rows = read("fixtures/clients/librechat-healthy.jsonl");
  const cases = Array.from({ length: 101 }, (_, n) => ({ prompt: `Hello ${n}`, expect: "none" }));
  const trials: [string, RegExp, string[]][] = [
    ["a mock file of 1 GiB", /^exit 2: .*64 MiB/, serve(big)],
    ["a mock file with no end", /^exit 2: .*64 MiB/, serve("/dev/zero")],
    ["an inventory of 1 GiB", /^exit 2: .*64 MiB/, serve("--inventory", big)],
    ["a Wikipedia fixture of 1 GiB", /^exit 2: .*64 MiB/, serve("--wikipedia-fixture", big)],
    ["QA data of 1 GiB", /^exit 2: .*64 MiB/, serve("--qa-data", "qa")],
    ["a corpus of 1 GiB", /^exit 2: .*64 MiB/, serve("--corpus", "corpus")],
    ["a suite or BFCL file of 1 GiB", /^exit 2: .*64 MiB/, ["eval", "run", big]],
    ["a judge set of 1 GiB", /^exit 2: .*64 MiB/, ["judge", "run", big]],
    ["a baseline of 1 GiB", /^exit 2: .*256 MiB/, ["eval", "replay", TRACE, "--baseline", big]],
    [
      "JSON 1,000,000 deep",
      /^exit 2: .*200 levels/,
      serve(file("deep.json", "[".repeat(1e6) + "]".repeat(1e6))),
    ],
    [
      "YAML 1,000,000 deep, in brackets",
      /^exit 2: .*200 levels/,
      serve(file("deep.yaml", `a: ${"[".repeat(1e6)}`)),
    ],
    ["YAML 1,000,000 deep, in dashes", /^exit 2: .*200 levels/, serve(file("dashes.yaml", "- ".repeat(1e6)))],
    [
      "YAML aliases for 9^12 values",
      /^exit 2: .*16 MiB/,
      serve(file("laughs.yaml", `x-0: &a0 a\n${laughs}`)),
    ],
    ["a HAR file of 1 GiB", /^exit 2: .*256 MiB/, ["why", huge("big.har", '{"log":{"entries":[')]],
    ["a trace line of 1 GiB", /^exit 0: .*128 MiB/, ["why", huge("long.jsonl", '{"v":1,', `\n${rows}`)]],
    ["a trace line 1,000,000 deep", /^exit 0: .*Skipped/, [
      "why",
      file("deep.jsonl", `{"v":1,"event":"a","a":${"[".repeat(1e6)}${"]".repeat(1e6)}}\n${rows}`),
    ]],
    ["a compact line that spells 1 TiB", /^exit 0: .*Skipped bomb.jsonl:1/, [
      "trace",
      "export",
      file("bomb.jsonl", `${compactBomb()}\n${rows}`),
    ]],
    ["a client's JSON settings of 1 GiB", /^exit 2: .*64 MiB/, ["list", big]],
    ["a client's TOML settings of 1 GiB", /^exit 2: .*64 MiB/, ["list", huge("big.toml", "a = [")]],
    ["TOML 1,000,000 deep", /^exit 2: .*200 levels/, [
      "list",
      file("deep.toml", `a = ${"[".repeat(1e6)}${"]".repeat(1e6)}`),
    ]],
    ["a TOML key of 100,000 parts", /^exit 2: .*200 levels/, [
      "list",
      file("dots.toml", `${"a.".repeat(1e5)}a = 1`),
    ]],
    ["a side of diff of 1 GiB", /^exit 2: .*64 MiB/, ["diff", big, big]],
    ["a drill's baseline of 1 GiB", /^exit 2: .*64 MiB/, ["drill", "--baseline", big, "--", "true"]],
    ["101,000 trials", /^exit 2: .*100,?000/, [
      "eval",
      "run",
      file("many.json", JSON.stringify({ repeats: 1000, cases })),
    ]],
  ];
  for (const [trial, wanted, args] of trials) await checks.expect(trial, wanted, () => runLab(args, cap));
  const stdin = huge("stdin", "{", `\n${JSON.stringify(rpc(["initialize", INITIALIZE]))}\n`);
  await checks.expect(
    "a stdio line of 1 GiB",
    /^exit 0: [^]*8 MiB[^]*serverInfo/,
    () => runLab(["--stdio"], { ...cap, stdin }),
  );
}

/** A server whose replies have no end: in bytes, or under `/pages` in pages. */
export async function replyLimits(checks: Checks, cap: Options): Promise<void> {
  const piece = new Uint8Array(2 ** 20).fill(0x61);
  await using server = await listen({
    close: () => Promise.resolve(),
    async handler(request) {
      const { id, method } = asObject(await request.json().catch(() => {}));
      if (request.url.endsWith("/pages")) {
        const page = { tools: [{ name: `a${id}` }], nextCursor: `${id}` };
        return Response.json({ jsonrpc: "2.0", id, result: method === "initialize" ? INITIALIZE : page });
      }
      const type = request.url.includes("/events") ? "text/event-stream" : "application/json";
      let left = 1024;
      const body = new ReadableStream({ pull: (out) => left-- ? out.enqueue(piece) : out.close() });
      return new Response(body, { headers: { "content-type": type } });
    },
  }, { host: "127.0.0.1", port: 0 });
  const list = (path: string): string[] => ["list", server.url + path, "--revision", "2025-03-26"];
  const chat = (
    path: string,
  ): string[] => ["chat", "Hello", "--model", server.url + path, "--model-name", "a"];
  const trials: [string, RegExp, string[]][] = [
    ["an MCP reply of 1 GiB", /^exit 2: .*64 MiB/, list("/mcp")],
    ["an MCP event of 1 GiB", /^exit 2: .*64 MiB/, list("/events")],
    ["a list with no last page", /^exit [12]: [^]*1,?000 pages/, list("/pages")],
    ["a stdio server's line with no end", /^exit 2: .*64 MiB/, [
      "list",
      "--revision",
      "2025-03-26",
      "--",
      "cat",
      "/dev/zero",
    ]],
    ["a model's reply of 1 GiB", /^exit [12]: [^]*64 MiB/, [...chat("/v1"), "--no-stream"]],
    ["a model's stream of 1 GiB", /^exit [12]: [^]*64 MiB/, chat("/events")],
    ["embeddings of 1 GiB", /^exit [02]: [^]*64 MiB/, [
      "search",
      "a",
      "--embeddings",
      server.url,
      "--embeddings-model",
      "a",
    ]],
  ];
  for (const [trial, wanted, args] of trials) await checks.expect(trial, wanted, () => runLab(args, cap));
  await using tap = await startServer([
    "tap",
    "--quiet",
    "--mcp",
    `${server.url}/events`,
    "--model",
    `${server.url}/v1`,
  ], cap);
  await using run = await startRun(["--log", "run.jsonl"], cap);
  using proxied = run.client();
  const routes = [
    ["tap", tap.url, "/mcp"],
    ["tap", tap.url, "/v1/chat/completions"],
    ["run", server.url, "/v1/chat/completions", proxied],
  ] as const;
  for (const [name, origin, path, client] of routes) {
    await checks.expect(`${name}: a reply of 1 GiB to ${path} passes whole`, /^1024 MiB$/, async () => {
      const { body } = await fetch(origin + path, {
        client,
        method: "POST",
        body: JSON.stringify(rpc(["ping", {}])),
      });
      let size = 0;
      for await (const chunk of body!) size += chunk.length;
      // Until its second thread starts, a tap's cap is looser.
      return `${size / 2 ** 20} MiB${peakBytes(tap) > cap.memoryMib! * 2 ** 20 ? ", past the cap" : ""}`;
    });
  }
}
