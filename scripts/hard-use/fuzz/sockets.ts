// Raw HTTP to a lab and a tap, and the replies that the lab's own clients get. Every socket is this process's own.
import { Buffer } from "node:buffer";
import { connect } from "node:net";
import { checkSettings } from "../../../app/settings.ts";
import { startTap, TAP_SETTINGS } from "../../../app/tap.ts";
import { parseUpstreams } from "../../../trace/tap/upstreams.ts";
import { listen } from "../../../web/listen.ts";
import { mutate, mutateText } from "./mutate.ts";
import { sharedLab } from "./requests.ts";
import { INITIALIZE, json, MODEL_REQUESTS, ROOT, rpc } from "./seeds.ts";
import { type Case, checkOutput, once, type Target } from "./target.ts";

/** The case whose replies are being changed, and how many still pass before that. */
let damage: { given: Case; after: number } | undefined;

const server = once(async () => {
  const lab = await sharedLab();
  return await listen({
    close: lab.close,
    async handler(request, info) {
      const response = await (request.url.endsWith("/embeddings") ? embed(request) : lab(request, info));
      if (!damage || request.method !== "POST" || response.status !== 200 || damage.after-- !== 0) {
        return response;
      }
      const { given } = damage;
      const text = mutate(await response.text(), given.random);
      given.write("input.txt", text);
      return new Response(text, response);
    },
  }, { host: "127.0.0.1", port: 0 });
});

async function embed(request: Request): Promise<Response> {
  const { input } = await request.json();
  return Response.json({
    data: input.map((text: string, index: number) => ({ index, embedding: [1, text.length] })),
  });
}

const tap = once(async () => {
  const { url } = await server();
  const settings = checkSettings(TAP_SETTINGS, { port: 0, quiet: true, traceMb: 1, omitUserText: true });
  return await startTap(parseUpstreams([`${url}/mcp`], `${url}/v1`), settings);
});

function http(line: string, body = "", framing = `Content-Length: ${body.length}`): string {
  return `${line} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Type: application/json\r\n` +
    `${framing}\r\n\r\n${body}`;
}

const [OPENING, CHAT] = json(rpc(["initialize", INITIALIZE]), MODEL_REQUESTS[0]) as [string, string];
const LINES = ["POST /mcp", "POST /v1/chat/completions", "POST /v1/systemone", "POST /_lab/rules", "POST /c"];
const RAW = [
  http("POST /scope/a/mcp?a=1", OPENING),
  http("POST /v1/chat/completions", CHAT),
  ...LINES.map((line) => http(line, `2\r\n{}\r\n0\r\n\r\n`, "Transfer-Encoding: chunked")),
  ...["GET /traces?q=a", "GET /_lab/calls", "GET /", "OPTIONS *", "TRACE /health"].map((line) => http(line)),
];

function raw(listening: () => Promise<{ url: string }>): Target {
  return async (given) => {
    const text = mutateText(given.random.pick(RAW), given.random);
    given.write("input.txt", text);
    const socket = connect(Number(new URL((await listening()).url).port), "127.0.0.1");
    let reply = "";
    socket.on("data", (bytes) => reply += bytes).on("error", () => {}).write(Buffer.from(text));
    // A request that was cut short is rightly waited for.
    socket.setTimeout(100, () => socket.end()).setTimeout(100, () => setTimeout(() => socket.destroy(), 100));
    await new Promise((resolve) => socket.on("close", resolve));
    if (/^HTTP\/1\.\d 500/.test(reply)) throw new Error(`HTTP 500: ${reply.slice(-200)}`);
    checkOutput(reply);
    given.refused = !/^HTTP\/1\.\d [23]/.test(reply);
  };
}

/** Runs one of the commands with one of its first so many replies changed. */
function replies(count: number, commands: (url: string) => string[][], through = server): Target {
  return async (given) => {
    const [name, ...args] = given.random.pick(commands((await through()).url));
    damage = { given, after: given.random.int(0, count - 1) };
    await given.command(name!, ...args, ...name === "search" ? [] : ["--timeout", "0.5"]).finally(() =>
      damage = undefined
    );
  };
}

const chat = (url: string): string[] => ["chat", "Get issue 7", "--model", `${url}/v1`];
const clients = (url: string): string[][] =>
  ["2025-11-25", "2026-07-28"].flatMap((revision) =>
    [["list", `${url}/mcp`], ["call", `${url}/mcp`, "get_issue", "id=7"], ["doctor", `${url}/mcp`]]
      .map((words) => [...words, "--revision", revision])
  );

export const SOCKET_TARGETS: Record<string, Target> = {
  "http": raw(server),
  "tap-http": raw(tap),
  "server-replies": replies(3, (url) => [...clients(url), ["chat", "Get issue 7", "--mcp", `${url}/mcp`]]),
  "model-replies": replies(2, (url) => [
    chat(url),
    [...chat(url), "--no-stream"],
    ["eval", "run", "--limit", "1", "--model", `${url}/v1`],
    ["why", `${ROOT}fixtures/cases/hermes-text.har`, "--retest", "--repeats", "1", "--model", `${url}/v1`],
  ]),
  "api-replies": replies(
    2,
    (url) =>
      ["responses", "messages", "gemini", "ollama"].flatMap((api) =>
        [[], ["--no-stream"]].map((more) => ["chat", "Find Yokohama", "--model", url, "--api", api, ...more])
      ),
  ),
  "embeddings-replies": replies(2, (url) => [
    ["search", "issue", `${ROOT}examples/eval/tracker.yaml`, "--embeddings", url, "--embeddings-model", "m"],
  ]),
  "tap-replies": replies(5, (url) => [[...chat(url), "--mcp", `${url}/mcp`]], tap),
};
