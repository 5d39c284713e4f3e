import { readLines } from "../../base/lines.ts";
import { sendViaChat } from "../../mod.ts";
import { type Row, timestamp } from "../../trace/row.ts";
import { peakOf } from "./peak.ts";
import { mib, type Section } from "./report.ts";

const MODELS = ["", "", "", ":call-as-text-hermes", ":finishes-with-stop"].map((quirk) =>
  `lab-model${quirk}`
);
/** Turns begin this far apart and last ten times as long, so that about ten are under way at once. */
const GAP_MS = 50;
const MAX_RATIO = 3;

/** `why --json` on real turns of the reference client, each with its own handshake. Two in five are broken. */
export async function why(scratch: string): Promise<Section> {
  const prompt = "Find municipalities named Yokohama";
  const samples: Row[][] = [];
  for (const modelName of MODELS) {
    samples.push((await sendViaChat({ prompt, modelName, chatId: "CHAT" })).rows);
  }
  const path = `${scratch}/turns.jsonl`;
  const runs = [];
  for (const turns of [4000, 20_000]) {
    await writeTurns(path, samples, turns);
    const started = performance.now();
    const peak = await peakOf(scratch, ["why", "--json", path], { code: 1, lines: turns + 2 });
    runs.push({
      turns,
      peak,
      seconds: (performance.now() - started) / 1000,
      bytes: (await Deno.stat(path)).size,
      parsing: await secondsToParse(path),
    });
  }
  await Deno.remove(path);
  return {
    table: runs.map(({ turns, peak, seconds, bytes, parsing }) => ({
      "turns": turns,
      "file MiB": Math.round(mib(bytes)),
      "seconds": seconds.toFixed(1),
      "parsing alone": parsing.toFixed(1),
      "ratio": (seconds / parsing).toFixed(1),
      "peak RSS MiB": mib(peak),
    })),
    targets: [
      [
        `20,000 turns take at most ${MAX_RATIO} times as long as reading and parsing their JSON`,
        runs[1]!.seconds <= runs[1]!.parsing * MAX_RATIO,
      ],
      ["five times the turns take under 1.25 times the memory", runs[1]!.peak < runs[0]!.peak * 1.25],
    ],
  };
}

/** The floor for any reader: each row is parsed, and each JSON document in its two bodies. */
async function secondsToParse(path: string): Promise<number> {
  const started = performance.now();
  for await (const line of readLines((await Deno.open(path)).readable, Infinity)) {
    const { request, response }: Row = JSON.parse(line!);
    for (const { body = "" } of [request!, response!]) {
      if (body.startsWith("{")) JSON.parse(body);
      else for (const field of body.split("\n")) if (field.startsWith("data: {")) JSON.parse(field.slice(6));
    }
  }
  return (performance.now() - started) / 1000;
}

async function writeTurns(path: string, samples: Row[][], turns: number): Promise<void> {
  const templates = samples.map((rows) =>
    rows.map((row) => JSON.stringify({ ...row, at: "AT", duration_ms: 20 }))
  );
  const longest = Math.max(...templates.map((rows) => rows.length));
  const writer = (await Deno.create(path)).writable.getWriter();
  for (let tick = 0; tick < turns + longest * 2; tick++) {
    let text = "";
    for (let step = 0; step < longest; step++) {
      const turn = tick - step * 2;
      const line = turn >= 0 && turn < turns ? templates[turn % templates.length]![step] : undefined;
      const at = timestamp(Date.UTC(2026, 0, 1) + tick * GAP_MS + step);
      if (line) text += `${line.replace('"AT"', `"${at}"`).replaceAll("CHAT", `chat_${turn}`)}\n`;
    }
    await writer.write(new TextEncoder().encode(text));
  }
  await writer.close();
}
