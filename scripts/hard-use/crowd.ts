import type { Row } from "../../trace/row.ts";
import { load, prepare } from "../bench/load.ts";
import { median, mib, quantile, type Section } from "../bench/report.ts";
import { answeredCalls, inTime, KINDS, readLog, startFront } from "./peers.ts";
import { peakBytes } from "./processes.ts";

const CLIENTS = 1000;
/** The slow tool keeps every call open at once, which the log then has to show. */
const RUNS = [{ calls: 20, delay: 0 }, { calls: 1, delay: 8 }];

/** Each client has a session and a connection of its own. A wrong or missing reply throws. */
export async function crowd(scratch: string): Promise<Section> {
  const section: Section = { table: [], targets: [] };
  for (const kind of KINDS) {
    for (const { calls, delay } of RUNS) {
      const log = `${scratch}/${kind}-${delay}.jsonl`;
      await using server = await startFront(kind, ["--log", log], ["--tool-delay", `${delay}`]);
      const clients = await inTime(Promise.all(Array.from({ length: CLIENTS }, () => prepare(server.port))));
      const began = performance.now();
      const latencies = (await inTime(Promise.all(clients.map((client) => load(client, 1, { calls })))))
        .flat();
      const seconds = (performance.now() - began) / 1000;
      const rows = answeredCalls(readLog(log).rows);
      const name = `${kind}${delay ? `, tool of ${delay} s` : ""}`;
      section.table.push({
        "server": name,
        "calls": latencies.length,
        "calls/s": Math.round(latencies.length / seconds),
        "p50 ms": Math.round(median(latencies)),
        "p99 ms": Math.round(quantile(latencies, 0.99)),
        "peak MiB": mib(peakBytes(server)),
      });
      section.targets.push([`${name}: each call has its reply and its row`, rows.length === CLIENTS * calls]);
      if (delay) section.targets.push([`${name}: all ${CLIENTS} calls were open at once`, overlap(rows)]);
    }
  }
  return section;
}

function overlap(rows: Row[]): boolean {
  const ends = rows.map(({ at, duration_ms }) => Date.parse(at) + duration_ms!);
  return Math.max(...rows.map(({ at }) => Date.parse(at))) < Math.min(...ends);
}
