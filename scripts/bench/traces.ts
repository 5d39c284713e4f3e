import { sendViaChat } from "../../mod.ts";
import { MemoryRows } from "../../store/memory-rows.ts";
import { timestamp } from "../../trace/row.ts";
import { tracePages } from "../../web/pages/traces/routes.ts";
import { interleaved, median, type Section } from "./report.ts";

const SIZES = [1000, 100_000];
const QUIRKS = ["", "", "", ":call-as-text-hermes", ":finishes-with-stop"];
const GAP_MS = 50;

/** The trace pages over 100,000 rows of real turns, against 1,000. There is no socket or browser in it. */
export async function traces(): Promise<Section> {
  const samples: string[][] = [];
  for (const quirk of QUIRKS) {
    const prompt = "Find municipalities named Yokohama";
    const { rows } = await sendViaChat({ prompt, modelName: `lab-model${quirk}`, chatId: "CHAT" });
    samples.push(rows.map((row) => JSON.stringify({ ...row, at: "AT", duration_ms: 5 })));
  }
  const labs = [];
  for (const size of SIZES) {
    const rows = filled(samples, size);
    const get = pagesOver(rows);
    const started = performance.now();
    while ((await get("/traces")).includes("Still reading"));
    const readMs = performance.now() - started;
    const turn = /href="(\/traces\/\d+)"/.exec(await get("/traces?q=chat_150"))![1]!;
    const newest = /href="(\/traces\/\d+)"/.exec(await get("/traces"))![1]!;
    labs.push({ rows, get, turn, newest, readMs });
  }
  type Lab = typeof labs[number];
  const steps: Record<string, (lab: Lab) => Promise<string>> = {
    "first load": ({ rows }) => pagesOver(rows)("/traces"),
    "list": ({ get }) => get("/traces"),
    "filter by verdict and tool": ({ get }) => get("/traces?verdict=PASS&tool=find_municipalities"),
    "filter by id": ({ get }) => get("/traces?q=chat_150"),
    "text that no turn has": ({ get }) => get("/traces?q=atlantis"),
    "turn page": ({ get, turn }) => get(turn),
    "turn page, on a new instance": ({ rows, newest }) => pagesOver(rows)(newest),
  };
  const results: [step: string, small: number, large: number][] = [];
  for (const [step, run] of Object.entries(steps)) {
    const times = await interleaved(labs, 7, async (lab) => {
      const started = performance.now();
      await run(lab);
      return performance.now() - started;
    });
    results.push([step, median(times[0]!), median(times[1]!)]);
  }
  const all: typeof results = [...results, ["reading every row, once", labs[0]!.readMs, labs[1]!.readMs]];
  return {
    table: all.map(([step, small, large]) => ({
      "step": step,
      "1,000 rows, ms": small.toFixed(1),
      "100,000 rows, ms": large.toFixed(1),
      "ratio": (large / small).toFixed(1),
    })),
    targets: [
      [
        "the first load takes under 3 times as long with 100 times the rows",
        results[0]![2] < results[0]![1] * 3,
      ],
      ["each page takes under half a second with 100,000 rows", results.every(([, , large]) => large < 500)],
    ],
  };
}

function filled(samples: string[][], size: number): MemoryRows {
  const rows = new MemoryRows(2 ** 30);
  for (let turn = 0, count = 0; count < size; turn++) {
    for (const [step, line] of samples[turn % samples.length]!.entries()) {
      const at = timestamp(Date.UTC(2026, 0, 1) + turn * GAP_MS + step * 8);
      rows.append("", line.replace('"AT"', `"${at}"`).replaceAll("CHAT", `chat_${turn}`));
      count++;
    }
  }
  return rows;
}

function pagesOver(rows: MemoryRows): (path: string) => Promise<string> {
  const app = tracePages(rows);
  return async (path) => {
    const response = await app.fetch(new Request(`http://localhost${path}`), { scope: "" });
    if (!response.ok) throw new Error(`${path} gave HTTP ${response.status}.`);
    return await response.text();
  };
}
