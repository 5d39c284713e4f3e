import { seededRandom } from "../../base/random.ts";
import { prepare, type Workload } from "../bench/load.ts";
import type { Section } from "../bench/report.ts";
import { answeredCalls, inTime, LOGS, padded, readLog, readRows, startFront } from "./peers.ts";
import { runLab, type Server } from "./processes.ts";

const KILLS = 5;
const CLIENTS = 32;

export async function kill(scratch: string): Promise<Section> {
  const section: Section = { table: [], targets: [] };
  const random = seededRandom(1);
  for (const [front, ...flags] of LOGS) {
    const kind = [front, ...flags].join(" ");
    const log = `${scratch}/${kind}.jsonl`;
    const answered: string[] = [];
    let tornAtMost = 0;
    for (let round = 0; round < KILLS; round++) {
      await using server = await startFront(front, ["--log", log, ...flags]);
      const work = await prepare(server.port);
      const call = flags.length > 0 ? padded(work, kind) : work;
      answered.push(...await inTime(callUntilKilled(server, call, round, random.int(300, 1500))));
      // A kill seldom falls within a write, so one that does is imitated.
      if (round === 1) await Deno.writeTextFile(log, '{"v":1,"at":"20', { append: true });
      if (!(await Deno.readTextFile(log)).endsWith("\n")) tornAtMost++;
    }
    const { rows, torn } = readLog(log);
    const logged = new Set(
      answeredCalls(await readRows(log)).map(({ request }) => JSON.parse(request!.body!).id),
    );
    const missing = answered.filter((id) => !logged.has(id)).length;
    const listed = await runLab(["trace", "ls", log]);
    const opened = rows.filter(({ event }) => event === "initialize").length;
    section.table.push({
      server: kind,
      kills: KILLS,
      answered: answered.length,
      logged: logged.size,
      missing,
      torn,
    });
    section.targets.push(
      [`${kind}: no answered call is missing from the log`, missing === 0 && answered.length >= KILLS * 300],
      [
        `${kind}: each start's first row is whole, also after a torn line`,
        opened === KILLS && torn === tornAtMost,
      ],
      [
        `${kind}: trace ls reads it, and names the torn line`,
        listed.code === 0 && listed.stderr.includes("torn"),
      ],
    );
    if (flags.length > 0) {
      section.targets.push([
        `${kind}: its calls are compact lines`,
        answeredCalls(rows).every(({ v }) => v > 1),
      ]);
    }
  }
  return section;
}

/** Sends SIGKILL the moment that the last of so many replies arrives. Returns the ids that were answered. */
async function callUntilKilled(
  server: Server,
  { headers, body }: Workload,
  round: number,
  count: number,
): Promise<string[]> {
  const answered: string[] = [];
  let sent = 0;
  await Promise.all(Array.from({ length: CLIENTS }, async () => {
    while (true) {
      const id = `${round}-${sent++}`;
      const reply = await fetch(`${server.url}/mcp`, {
        method: "POST",
        headers,
        body: body.replace("ID", id),
      })
        .then((response) => response.text()).catch(() => "");
      if (!reply.includes("Kanagawa")) return;
      if (answered.push(id) === count) server.stop("SIGKILL");
    }
  }));
  return answered;
}
