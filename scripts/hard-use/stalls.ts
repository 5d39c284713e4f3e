import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { sleep } from "../../base/sleep.ts";
import { load, prepare, type Workload } from "../bench/load.ts";
import { median, mib, type Section } from "../bench/report.ts";
import { comesTrue, inTime, KINDS, readLog, serves, startFront } from "./peers.ts";
import { openFiles, peakBytes } from "./processes.ts";
import { crashIn } from "./signs.ts";

const MOCK = {
  tools: [{ name: "large", outputExample: "word ".repeat(400_000) }, { name: "never" }],
  faults: [{ tool: "never", fault: "hang" }],
};
/** The tap keeps idle connections to its upstream. */
const SPARE_FILES = 30;

/** How many clients there are of each kind, and all that they send. None of them reads. */
function stallsOf({ headers }: Workload): [count: number, text: string][] {
  const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`).join("");
  const head = (path: string, length: number): string =>
    `POST ${path} HTTP/1.1\r\nHost: localhost\r\n${lines}Content-Length: ${length}\r\n\r\n`;
  const call = (name: string): string => {
    const body = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name } });
    return head("/mcp", body.length) + body;
  };
  const paths = ["/mcp", "/v1/chat/completions", "/v1/systemone", "/_lab/rules", "/c"];
  return [
    [100, ""],
    [100, head("/mcp", 9).slice(0, 60)],
    ...paths.map((path): [number, string] => [40, `${head(path, 1_000_000)}{"a":"${"a".repeat(50_000)}`]),
    [10, call("large").repeat(4)],
    [100, call("never")],
    [100, `GET /mcp HTTP/1.1\r\nHost: localhost\r\n${lines}\r\n`],
  ];
}

async function stall(work: Workload): Promise<Socket[]> {
  const sockets: Socket[] = [];
  for (const [count, text] of stallsOf(work)) {
    for (let i = 0; i < count; i++) {
      const socket = connect(work.port, "127.0.0.1").on("error", () => {}).pause();
      await once(socket, "connect");
      socket.write(text);
      sockets.push(socket);
    }
  }
  // Long enough for the rows of exchanges that are still open.
  await sleep(1500);
  return sockets;
}

export async function stalls(scratch: string): Promise<Section> {
  const section: Section = { table: [], targets: [] };
  const mock = `${scratch}/mock.json`;
  await Deno.writeTextFile(mock, JSON.stringify(MOCK));
  for (const kind of KINDS) {
    const log = `${scratch}/${kind}.jsonl`;
    await using server = await startFront(kind, ["--log", log], [mock, "--tools", "real-estate"]);
    const work = await prepare(server.port);
    const p50 = async (): Promise<string> => median(await inTime(load(work, 1, { calls: 500 }))).toFixed(2);
    const [alone, before] = [await p50(), openFiles(server)];
    const sockets = await stall(work);
    const [beside, held] = [await p50(), openFiles(server)];
    sockets.forEach((socket, i) => i % 2 ? socket.destroy() : socket.resetAndDestroy());
    const released = await comesTrue(() => openFiles(server) <= before + SPARE_FILES);
    const [after, alive, peak] = [openFiles(server), await serves(server), peakBytes(server)];

    const last = await stall(work);
    const began = performance.now();
    const { code, stderr } = await server.stop();
    const stopSeconds = ((performance.now() - began) / 1000).toFixed(1);
    for (const socket of last) socket.destroy();
    const failed = readLog(log).rows.filter(({ response }) => response?.status === 500);
    section.table.push({
      "server": kind,
      "stalled": sockets.length,
      "p50 ms, alone": alone,
      "p50 ms, beside them": beside,
      "open files: before, during, after": `${before}, ${held}, ${after}`,
      "peak MiB": mib(peak),
      "stop, s": stopSeconds,
    });
    section.targets.push(
      [`${kind}: once they vanish their connections are given up`, held > before + 400 && released],
      [`${kind}: a new client is served afterwards`, alive],
      [`${kind}: SIGTERM ends it with 0 while clients stall`, code === 0],
      [`${kind}: no stack trace. ${crashIn(stderr) ?? ""}`, !crashIn(stderr)],
      [
        `${kind}: no row has the status 500. ${[...new Set(failed.map(({ error }) => error))]}`,
        failed.length === 0,
      ],
    );
  }
  return section;
}
