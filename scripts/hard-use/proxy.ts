// The proxy of `run`. Every request here names one of this section's own two upstreams.
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { TLSSocket } from "node:tls";
import { seededRandom } from "../../base/random.ts";
import { sleep } from "../../base/sleep.ts";
import { createAuthority } from "../../trace/proxy/authority.ts";
import { prepare } from "../bench/load.ts";
import { mib, type Section } from "../bench/report.ts";
import { mutateText } from "./fuzz/mutate.ts";
import { answeredCalls, comesTrue, inTime, readRows, startRun } from "./peers.ts";
import { openFiles, peakBytes, startServer } from "./processes.ts";
import { crashIn } from "./signs.ts";

const [CLIENTS, CALLS, STALLS_OF_A_KIND, MALFORMED] = [1000, 5, 50, 1000];
/** The proxy keeps idle connections to its upstreams. */
const SPARE_FILES = 30;
const MOCK = { tools: [{ name: "never" }], faults: [{ tool: "never", fault: "hang" }] };
/** The start of a ClientHello of 512 bytes. */
const HELLO = "\x16\x03\x01\x02\x00\x01\x00\x01\xfc\x03\x03";

export async function proxy(): Promise<Section> {
  await Deno.writeTextFile("mock.json", JSON.stringify(MOCK));
  await using lab = await startServer(["serve", "--quiet", "mock.json", "--tools", "real-estate"]);
  const origins = [lab.url, await behindTls(lab.port, "upstream.pem")];
  await using run = await startRun(["--log", "run.jsonl"], { env: { SSL_CERT_FILE: "upstream.pem" } });
  const { headers, body } = await prepare(lab.port, true);
  async function calls(origin: string, count: number): Promise<number> {
    using client = run.client();
    let answered = 0;
    for (let n = 0; n < count; n++) {
      const reply = await fetch(`${origin}/mcp`, { method: "POST", headers, body, client });
      if ((await reply.text()).includes("Kanagawa")) answered++;
    }
    return answered;
  }
  const crowd = async (clients: number, count: number): Promise<number> =>
    (await inTime(Promise.all(Array.from({ length: clients }, (_, n) => calls(origins[n % 2]!, count)))))
      .reduce((sum, one) => sum + one);

  const { username, password } = new URL(run.url);
  const login = `Proxy-Authorization: Basic ${btoa(`${username}:${password}`)}\r\n`;
  const [plain, secure] = origins.map((origin) => `CONNECT ${new URL(origin).host} HTTP/1.1\r\n${login}\r\n`);
  const rest = (text: string): string =>
    `mcp HTTP/1.1\r\nHost: localhost\r\n${login}${
      Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`).join("")
    }Content-Length: ${text.length}\r\n\r\n${text}`;
  const direct = `POST ${lab.url}/`;
  const open = (text: string): Socket => {
    const socket = connect(run.port, "127.0.0.1").on("error", () => {});
    socket.write(text, "latin1");
    return socket;
  };
  async function stall(): Promise<Socket[]> {
    const never = rest(body).replaceAll("find_municipalities", "never".padEnd(19))
      .replace(/never( +)"/, 'never"$1');
    const texts = ["", plain!.slice(0, -2), plain!, secure + HELLO, `${plain}no HTTP`];
    for (const start of [direct, `${plain}POST /`]) {
      texts.push(start + rest(body).slice(0, 30), start + rest(body).slice(0, -9), start + never);
    }
    const sockets = texts.flatMap((text) =>
      Array.from({ length: STALLS_OF_A_KIND }, () => open(text).pause())
    );
    await sleep(2000);
    return sockets;
  }

  let answered = await crowd(2, 1);
  const before = openFiles(run);
  const stalled = await stall();
  answered += await crowd(2, 1);
  const held = openFiles(run);
  stalled.forEach((socket, n) => n % 2 ? socket.destroy() : socket.resetAndDestroy());
  const released = await comesTrue(() => openFiles(run) <= before + SPARE_FILES);
  const after = openFiles(run);

  // Only what follows the upstream's address is changed.
  const seeds = [[direct, rest(body)], [plain!, `POST /${rest(body)}`], [secure!, HELLO.padEnd(517, "\0")]];
  const random = seededRandom(1);
  for (let sent = 0; sent < MALFORMED; sent += 100) {
    const sockets = Array.from({ length: 100 }, () => {
      const [start, tail] = random.pick(seeds);
      return open(start + mutateText(tail!, random).replaceAll('"ID"', '"XX"')).resume();
    });
    await sleep(300);
    for (const socket of sockets) socket.destroy();
  }
  const releasedAgain = await comesTrue(() => openFiles(run) <= before + SPARE_FILES + 100);

  const began = performance.now();
  const inCrowd = await crowd(CLIENTS, CALLS);
  const seconds = (performance.now() - began) / 1000;
  const [last, peak] = [await stall(), peakBytes(run)];
  const { code, stderr } = await run.stop();
  for (const socket of last) socket.destroy();
  const rows = answeredCalls(await readRows("run.jsonl")).filter(({ request }) => request?.body === body);
  return {
    table: [{
      "calls": inCrowd,
      "calls/s": Math.round(inCrowd / seconds),
      "stalled": stalled.length,
      "malformed": MALFORMED,
      "open files: before, during, after": `${before}, ${held}, ${after}`,
      "peak MiB": mib(peak),
    }],
    targets: [
      [`each of ${CLIENTS} clients, half of them on HTTPS, has all its replies`, inCrowd === CLIENTS * CALLS],
      [`each call has one row: ${rows.length}`, rows.length === inCrowd + answered],
      ["clients are served beside those that stall", answered === 4],
      ["once these vanish their connections are given up", held >= before + stalled.length && released],
      ["so are those of malformed requests", releasedAgain],
      [`it ends with its verdicts while clients stall: exit ${code}`, code < 2 && stderr.includes("Trace: ")],
      [`no stack trace. ${crashIn(stderr) ?? ""}`, !crashIn(stderr)],
    ],
  };
}

/** An HTTPS origin for a port, with its authority written to a file. */
async function behindTls(port: number, file: string): Promise<string> {
  const authority = await createAuthority();
  await Deno.writeTextFile(file, authority.certificate);
  const secureContext = await authority.contextFor("127.0.0.1");
  const server = createServer((socket) => {
    const ends = [new TLSSocket(socket, { isServer: true, secureContext }), connect(port, "127.0.0.1")];
    for (const [from, to] of [ends, ends.toReversed()]) {
      from!.on("error", () => {}).on("close", () => to!.destroy()).pipe(to!);
    }
  }).listen({ port: 0, host: "127.0.0.1", backlog: CLIENTS });
  await once(server, "listening");
  return `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
