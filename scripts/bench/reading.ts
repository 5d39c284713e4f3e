import { timestamp } from "../../trace/row.ts";
import { peakOf } from "./peak.ts";
import { mib, type Section } from "./report.ts";

const TRACE_BYTES = 1e9;
const LIMIT_MIB = 300;
const START = Date.UTC(2026, 0, 1);

/** The peak memory of each reader on 1 GB of short rows, where nearly every id is new and times are out of order. */
export async function reading(scratch: string): Promise<Section> {
  const path = `${scratch}/large.jsonl`;
  const turns = await writeTrace(path);
  const last = hex(turns - 1);
  const commands: [string[], number][] = [
    [["ls"], turns * 3],
    [["show", `chat_${last}`, "--json"], 3 + 2],
    [["find", `call_${last}`], 3],
    [["timeline"], turns * 3],
    [["timeline", "--json"], turns * 3 + 2],
  ];
  const table: Section["table"] = [];
  for (const [args, lines] of commands) {
    const started = performance.now();
    const peak = await peakOf(scratch, ["trace", ...args, path], { code: 0, lines });
    table.push({
      "trace": args.map((word) => word.replace(last, "…")).join(" "),
      "rows": turns * 3,
      "peak RSS MiB": mib(peak),
      "RSS / file": (peak / TRACE_BYTES).toFixed(2),
      "seconds": Math.round((performance.now() - started) / 1000),
    });
  }
  await Deno.remove(path);
  const met = table.every((row) => Number(row["peak RSS MiB"]) < LIMIT_MIB);
  return { table, targets: [[`a 1 GB trace needs under ${LIMIT_MIB} MiB`, met]] };
}

async function writeTrace(path: string): Promise<number> {
  let turns = 0;
  for (let size = 0; size < TRACE_BYTES;) {
    const rows = Array.from({ length: 2000 }, () => rowsOfTurn(turns++)).flat();
    const text = `${rows.map((row) => JSON.stringify(row)).join("\n")}\n`;
    await Deno.writeTextFile(path, text, { append: true });
    size += text.length;
  }
  return turns;
}

function rowsOfTurn(turn: number): object[] {
  const [chat_id, call_id] = [`chat_${hex(turn)}`, `call_${hex(turn)}`];
  const common = (step: number): object => ({
    v: 1,
    at: timestamp(START + (turn * 7919 % 1_000_003) * 10 + step),
    id: `${turn}-${step}`,
    outcome: "success",
    duration_ms: 1.5,
    chat_id,
  });
  const round = (step: number, ids: object): object => ({
    ...common(step),
    event: "chat.completions",
    wire: "model",
    user: "Find municipalities named Yokohama",
    tool_names: ["find_municipalities"],
    debug: { chat_id, chat_id_source: "header", completion_id: `chatcmpl-${hex(turn)}${step}` },
    ...ids,
  });
  const call = {
    ...common(1),
    event: "tools/call",
    wire: "mcp",
    tool: "find_municipalities",
    arguments: { query: "Yokohama" },
    result: [{ code: "14109", name: "Yokohama", prefecture: "Kanagawa" }],
    debug: { chat_id, chat_id_source: "meta", call_id, session_id: hex(turn), request_id: "2" },
  };
  return [round(0, { call_ids: [call_id] }), call, round(2, { inbound_call_ids: [call_id] })];
}

function hex(number: number): string {
  return number.toString(16).padStart(24, "0");
}
