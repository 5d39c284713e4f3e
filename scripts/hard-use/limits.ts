import { Buffer } from "node:buffer";
import { connect } from "node:net";
import { gzipSync, zstdCompressSync } from "node:zlib";
import { mebibytes } from "../../app/settings.ts";
import { prepare } from "../bench/load.ts";
import { screenshotAt } from "../bench/long-session/content.ts";
import type { Section } from "../bench/report.ts";
import { Checks } from "./checks.ts";
import { largeRequests } from "./large-requests.ts";
import { fileLimits, replyLimits } from "./limits-of-commands.ts";
import { inTime, KINDS, serves, startFront } from "./peers.ts";
import { type Server, startServer } from "./processes.ts";

const CAP = { memoryMib: 768 };
/** More than the cap, so that a reader which ignored its limit would die. */
const FLOOD_MIB = 1024;
const PIECE = Buffer.alloc(2 ** 20, "a");

/** Routes that a tap lacks, or passes on like any other, and their limits in MiB. */
const LAB_ONLY = {
  "/sse?sessionId=a": 8,
  "/v1/responses": 64,
  "/v1/messages": 64,
  "/v1beta/models/m:generateContent": 64,
  "/model/m/converse": 64,
  "/v1/systemone": 64,
  "/_lab/rules": 4,
  "/_lab/model": 4,
  "/c": 1,
};

export async function limits(): Promise<Section> {
  const checks = new Checks();
  for (const kind of KINDS) {
    await using server = await startFront(kind, [], [], CAP);
    const { headers, body } = await prepare(server.port);
    const post = async (path: string, text: BodyInit, more = {}): Promise<string> => {
      const response = await inTime(
        fetch(server.url + path, { method: "POST", headers: { ...headers, ...more }, body: text }),
      );
      return `${response.status} ${await response.text()}`;
    };
    const expect = (trial: string, wanted: RegExp, work: () => Promise<string>): Promise<void> =>
      checks.expect(`${kind}: ${trial}`, wanted, async () => {
        const result = await work();
        return await serves(server) ? result : "it serves no more";
      });
    const floods = {
      "/mcp": 8,
      "/v1/chat/completions": 64,
      ...kind === "lab" && LAB_ONLY,
    };
    for (const [path, limit] of Object.entries(floods)) {
      const refusal = new RegExp(`^HTTP/1.1 413[^]*${limit} MiB`);
      await expect(`${path}, 1 GiB declared`, refusal, () => flood(server, path, false));
      // A server that closes on unread bytes resets the connection, which can discard its answer.
      await expect(
        `${path}, 1 GiB in chunks`,
        new RegExp(`${refusal.source}|^cut off`),
        () => flood(server, path, true),
      );
    }
    await expect(
      "a header of 1 GiB",
      /^HTTP\/1.1 4|^cut off/,
      () => pour(server, "GET /mcp HTTP/1.1\r\nA: ", PIECE),
    );
    await expect(
      "JSON 1,000,000 deep",
      /^400 .*200 levels/,
      () => post("/mcp", "[".repeat(1e6) + "]".repeat(1e6)),
    );
    await expect(
      "a model request 1,000,000 deep",
      /^400 .*200/,
      () => post("/v1/chat/completions", `{"messages":${"[".repeat(1e6)}${"]".repeat(1e6)}}`),
    );
    await expect("a batch of 50,000", /^400 /, () => post("/mcp", `[${Array(50_000).fill(body)}]`));
    const bombs = { zstd: zstdCompressSync(PIECE), gzip: gzipSync(PIECE) };
    for (const [encoding, piece] of Object.entries(bombs)) {
      const bomb = Buffer.concat(Array(FLOOD_MIB).fill(piece));
      await expect(
        `${encoding} that holds 1 GiB`,
        /^4(00|13|15) /,
        () => post("/v1/systemone", bomb, { "content-encoding": encoding }),
      );
    }
    await expect("1 GiB of rows in 64 MiB", /^[1-9]\d* dropped/, async () => {
      for (let i = 0; i < FLOOD_MIB / 2; i++) {
        await post("/mcp", body.replace("Yokohama", screenshotAt(`${i}`, 2 ** 20)));
      }
      const response = await fetch(`${server.url}/_lab/trace`);
      await response.body?.cancel();
      return `${response.headers.get("x-lab-rows-dropped")} dropped`;
    });
    if (kind === "tap") continue;
    // The start of the body says whose request it is.
    for (const [start, limit] of [['{"prompt":"', 1], ['{"messages":["', 64]] as const) {
      await expect(
        `/api/chat, 1 GiB after ${start}`,
        new RegExp(`^HTTP/1.1 413[^]*${limit} MiB|^cut off`),
        () => flood(server, "/api/chat", true, start),
      );
    }
    const rule = { tool: "find_stations", text: "a" };
    await expect(
      "1,001 added rules",
      /^400 .*1,?000/,
      () => post("/_lab/rules", JSON.stringify(Array(1001).fill(rule))),
    );
    await expect(
      "1,001 scripted replies",
      /^400 .*1,?000/,
      () => post("/_lab/model", JSON.stringify(Array(1001).fill({ text: "a" }))),
    );
    await expect("1 GiB of state in 64 MiB", /^201 /, async () => {
      const large = JSON.stringify({ ...rule, text: "a".repeat(mebibytes(2)) });
      for (let i = 1; i < FLOOD_MIB / 2; i++) await post(`/scope/${i}/_lab/rules`, large);
      return await post("/scope/0/_lab/rules", large);
    });
    const questions = Object.fromEntries(Array.from({ length: 1001 }, (_, n) => [`q${n}`, { type: "noul" }]));
    await expect(
      "1,001 questions",
      /^422 .*1,?000/,
      () => post("/v1/systemone", JSON.stringify({ state: "a", questions })),
    );
    await expect(
      "a chat message of 20,001 characters",
      /^400 .*20000/,
      () => post("/api/chat", JSON.stringify({ prompt: "a".repeat(20_001) })),
    );
  }
  await loginLimits(checks);
  await taskLimits(checks);
  await largeRequests(checks, CAP);
  await fileLimits(checks, CAP);
  await replyLimits(checks, CAP);
  await checks.expect(
    "control: with its limit at 256 MiB, a request of 255 MiB kills a lab",
    /^died/,
    async () => {
      await using lab = await startServer(["serve", "--quiet", "--max-request-mb", "256"], CAP);
      if (!await serves(lab)) return "it never served";
      const body = `[${"{},".repeat(mebibytes(85))}0]`;
      await inTime(
        fetch(`${lab.url}/mcp`, { method: "POST", headers: { "content-type": "application/json" }, body }),
      )
        .then((response) => response.text()).catch(() => {});
      return await serves(lab) ? "it lived" : "died";
    },
  );
  return checks.summary(`each limit holds, and is named, within ${CAP.memoryMib} MiB`);
}

async function loginLimits(checks: Checks): Promise<void> {
  await using lab = await startServer(["serve", "--quiet", "--oauth"], CAP);
  const refusals = { "/register": /^HTTP\/1.1 413/, "/token": /^HTTP\/1.1 413/, "/mcp": /^HTTP\/1.1 401/ };
  for (const [path, refusal] of Object.entries(refusals)) {
    await checks.expect(`--oauth: ${path}, 1 GiB in chunks, then declared`, refusal, async () => {
      await flood(lab, path, true);
      return await flood(lab, path, false);
    });
  }
}

async function taskLimits(checks: Checks): Promise<void> {
  const rules = [{ tool: "find_municipalities", task: { ms: 600_000 }, text: "a" }];
  await Deno.writeTextFile("tasks.json", JSON.stringify({ tools: [{ name: rules[0]!.tool }], rules }));
  await using lab = await startServer(["serve", "--quiet", "tasks.json"], CAP);
  const { headers, body } = await prepare(lab.port);
  await checks.expect("1,001 tasks at once", /^1000 handles, .*1,?000/, async () => {
    const init = { method: "POST", headers, body: body.replace('"params":{', '"params":{"task":{},') };
    const replies: string[] = [];
    while (replies.length < 1001) replies.push(await (await inTime(fetch(`${lab.url}/mcp`, init))).text());
    return `${replies.filter((reply) => reply.includes("taskId")).length} handles, ${
      replies.at(-1)!.replaceAll("\n", " ")
    }`;
  });
}

function flood(server: Server, path: string, chunked: boolean, start = ""): Promise<string> {
  const framing = chunked ? "Transfer-Encoding: chunked" : `Content-Length: ${mebibytes(FLOOD_MIB)}`;
  const head =
    `POST ${path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n${framing}\r\n\r\n`;
  const first = start && `${start.length.toString(16)}\r\n${start}\r\n`;
  return pour(server, head + first, chunked ? Buffer.from(`100000\r\n${PIECE}\r\n`) : Buffer.alloc(0));
}

/** Sends the piece over and over, until the server answers or hangs up. */
async function pour({ port }: Server, head: string, piece: Buffer): Promise<string> {
  const socket = connect(port, "127.0.0.1").on("error", () => {});
  let reply = "";
  const over = new Promise((resolve) => {
    socket.on("close", resolve).on(
      "data",
      (bytes) => /\r\n\r\n[^]*\}/.test(reply += bytes) && resolve(undefined),
    );
  });
  socket.write(head);
  for (let sent = 0; sent < FLOOD_MIB && !reply && !socket.destroyed; sent++) {
    await inTime(Promise.race([over, new Promise((resolve) => socket.write(piece, resolve))]));
  }
  await inTime(over).finally(() => socket.destroy());
  return reply || "cut off";
}
