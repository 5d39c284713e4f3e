import { MAIN } from "../lab-command.ts";
import { type LongSession, longUpstream, sendLongSession } from "./long-session.ts";
import { measured, peakOfProcess } from "./peak.ts";
import { mib, type Section } from "./report.ts";
import { start } from "./servers.ts";

const MAX_PEAK_MIB = 300;
const MAX_LOG_MB = 8;
const SESSIONS: (LongSession & { rounds: number })[] = [
  { api: "chat", rounds: 400 },
  { api: "chat", rounds: 400, stream: true },
  { api: "responses", rounds: 400, stream: true },
  { api: "messages", rounds: 400, stream: true },
  { api: "gemini", rounds: 400, stream: true },
  { api: "ollama", rounds: 400, stream: true },
  { api: "messages", rounds: 16, screenshotBytes: 1e6 },
  { api: "messages", rounds: 8, screenshotBytes: 5e6 },
];

/** One healthy turn with 100 tools through a tap at its default settings, and `why` on its log and on the live tap. */
export async function long(scratch: string): Promise<Section> {
  const runs = [];
  for (const session of SESSIONS) runs.push({ session, ...await run(session, scratch) });
  const texts = runs.filter(({ session }) => !session.screenshotBytes);
  return {
    table: runs.map((
      { session: { api, rounds, stream, screenshotBytes }, file, live, tapPeak, logBytes },
    ) => ({
      "session": `${api}${stream ? ", streamed" : ""}, ${rounds} rounds${
        screenshotBytes ? ` of ${screenshotBytes / 1e6} MB` : ""
      }`,
      "why FILE": file.verdict,
      "why URL": live.verdict,
      "tap peak MiB": Math.round(mib(tapPeak)),
      "why peak MiB": Math.round(mib(Math.max(file.peak, live.peak))),
      "log MB": (logBytes / 1e6).toFixed(1),
    })),
    targets: [
      [
        "one PASS with every call, from the file and from the live tap",
        runs.every(({ session, file, live }) =>
          [file, live].every(({ verdict }) => verdict === `PASS, ${session.rounds} calls`)
        ),
      ],
      [
        `400 rounds: the tap peaks under ${MAX_PEAK_MIB} MiB`,
        texts.every(({ tapPeak }) => mib(tapPeak) < MAX_PEAK_MIB),
      ],
      [
        `400 rounds: why peaks under ${MAX_PEAK_MIB} MiB`,
        texts.every(({ file, live }) => mib(Math.max(file.peak, live.peak)) < MAX_PEAK_MIB),
      ],
      [
        `400 rounds: the log is under ${MAX_LOG_MB} MB`,
        texts.every(({ logBytes }) => logBytes < MAX_LOG_MB * 1e6),
      ],
    ],
  };
}

interface Diagnosed {
  verdict: string;
  peak: number;
}

async function run(
  session: LongSession,
  scratch: string,
): Promise<{ file: Diagnosed; live: Diagnosed; tapPeak: number; logBytes: number }> {
  await using upstream = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, longUpstream(session));
  const origin = `http://127.0.0.1:${upstream.addr.port}`;
  const log = `${scratch}/long.jsonl`;
  const args = [
    MAIN,
    "tap",
    "--mcp",
    `${origin}/mcp`,
    "--model",
    origin,
    "--log",
    log,
    "--compact",
    "--port",
  ];
  await using tap = await start({ name: "tap", runtime: "deno", args }, false);
  const url = `http://127.0.0.1:${tap.port}`;
  await sendLongSession(url, session);
  const [file, live] = [await diagnose(log, scratch), await diagnose(url, scratch)];
  const logBytes = (await Deno.stat(log)).size;
  await Deno.remove(log);
  // Read last, so that it includes handing out the whole trace.
  return { file, live, logBytes, tapPeak: peakOfProcess(tap.pid) };
}

async function diagnose(source: string, scratch: string): Promise<Diagnosed> {
  const { stdout, peak } = await measured(scratch, ["why", "--json", source]);
  const { turns }: { turns: { verdict: string; calls: unknown[] }[] } = JSON.parse(stdout);
  return {
    peak,
    verdict: turns.map(({ verdict, calls }) => `${verdict}, ${calls.length} calls`).slice(0, 3).join("; "),
  };
}
