// A fresh long turn on each host of the trace pages. ROUNDS=400 TOOLS=100 runs it at full size.
import assert from "node:assert/strict";
import { readLines } from "../../base/lines.ts";
import { longUpstream, sendLongSession } from "../../scripts/bench/long-session.ts";
import { fileAt, toolsOf } from "../../scripts/bench/long-session/content.ts";
import { runCli, spawnCli, spawnLab, tempDir } from "../support/process.ts";
import { linksIn, verdictsIn } from "../support/trace-pages.ts";

const rounds = Number(Deno.env.get("ROUNDS") ?? 150);
const session = { rounds, tools: Number(Deno.env.get("TOOLS") ?? 3) };
/** The handshake and the listing, a request and a call for each round, and the answer. */
const EXCHANGES = 3 + 2 * rounds + 1;

const textAt = async (url) => await (await fetch(url)).text();
const serveUpstream = () =>
  Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, longUpstream(session));

function upstreamFlags({ addr: { port } }) {
  return ["--mcp", `http://127.0.0.1:${port}/mcp`, "--model", `http://127.0.0.1:${port}/v1`];
}

async function exchangesIn(stream) {
  let count = 0;
  for await (const line of readLines(stream, 2 ** 24)) {
    const { event, request } = JSON.parse(line);
    if (event !== "pending" && request.body) count++;
  }
  return count;
}

async function assertWhole(origin) {
  let list;
  // Under run the pages follow a file, and so lag behind.
  for (
    let tries = 0;
    tries < 50 && (!list || /in progress/i.test(list) || verdictsIn(list)[0] !== "PASS");
    tries++
  ) {
    if (list) await new Promise((done) => setTimeout(done, 200));
    list = await textAt(`${origin}/traces`);
    assert.ok(verdictsIn(list).length <= 1, "a second turn is listed");
  }
  assert.deepEqual(verdictsIn(list), ["PASS"]);
  const turn = origin + linksIn(list)[0];
  const page = await textAt(turn);
  assert.equal(page.match(/id="round-\d+"/g).length, rounds + 1);
  assert.ok(page.length < 100_000 + rounds * 400, `The page has ${page.length} characters.`);
  assert.equal(await exchangesIn((await fetch(`${turn}/trace.jsonl`)).body), EXCHANGES);
  assert.ok((await textAt(`${turn}/mock.yaml`)).includes(`src/part-${rounds}.ts`));
}

Deno.test("tap shows a fresh long turn whole, and so do why --open and report from its log", async () => {
  await using upstream = serveUpstream();
  await using tap = await spawnLab([...upstreamFlags(upstream), "--compact"], { command: "tap" });
  await sendLongSession(tap.url, session);
  await assertWhole(tap.url);

  await using why = spawnCli(["why", tap.log, "--open"]);
  await assertWhole(new URL((await readLines(why.stdout, 1000).next()).value).origin);

  const { stdout } = await runCli([
    "report",
    tap.log,
    "--out",
    `${tap.dir}/site`,
    "--include-logs",
    "--json",
  ]);
  const [{ turns, verdicts, log }] = JSON.parse(stdout).runs;
  assert.deepEqual([turns, verdicts.PASS], [1, 1]);
  assert.equal(await exchangesIn((await Deno.open(`${tap.dir}/site/${log}`)).readable), EXCHANGES);
});

Deno.test("serve shows a fresh long turn whole", async () => {
  using dir = tempDir();
  const paths = Array.from({ length: rounds }, (_, at) => `src/part-${at + 1}.ts`);
  const mock = {
    tools: toolsOf(session.tools),
    rules: paths.map((path) => ({ tool: "read_file", arguments: { path }, text: fileAt(path, 1500) })),
    model: [
      ...paths.map((path, at) => ({
        afterTool: at > 0 ? "read_file" : undefined,
        calls: [{ tool: "read_file", arguments: { path } }],
      })),
      { afterTool: "read_file", text: "The files export constants." },
    ],
  };
  Deno.writeTextFileSync(`${dir.path}/mock.json`, JSON.stringify(mock));
  await using lab = await spawnLab([`${dir.path}/mock.json`, "--quiet", "--compact"]);
  let sessionId;
  await sendLongSession(lab.url, session, async (request) => {
    if (sessionId && request.headers.has("mcp-session-id")) request.headers.set("mcp-session-id", sessionId);
    const response = await fetch(request);
    sessionId ??= response.headers.get("mcp-session-id");
    const text = await response.text();
    return new Response(/^data: (.*)$/m.exec(text)?.[1] ?? (text || null), response);
  });
  await assertWhole(lab.url);
});

Deno.test("run --open shows a fresh long turn whole", async () => {
  using dir = tempDir();
  await using upstream = serveUpstream();
  // The program only says where the tap is, and waits, so that this process can be the agent.
  const program = ["sh", "-c", 'echo "$LAB_MCP_URL $OPENAI_BASE_URL"; cat'];
  const flags = ["--open", "--log", `${dir.path}/trace.jsonl`, ...upstreamFlags(upstream)];
  await using run = spawnCli(["run", ...flags, "--", ...program]);
  const said = readLines(run.stderr, 2 ** 16);
  const pages = /http:\/\/[\d.:]+/.exec((await said.next()).value)[0];
  const [mcp, model] = (await readLines(run.stdout, 1000).next()).value.split(" ");
  await sendLongSession("http://agent", session, (request) => {
    const { pathname } = new URL(request.url);
    return fetch(new Request(pathname === "/mcp" ? mcp : model + pathname.slice("/v1".length), request));
  });
  await assertWhole(pages);
  await run.stdin.close();
  await Array.fromAsync(said);
  assert.equal((await run.status).code, 0);
});
