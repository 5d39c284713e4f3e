import { readTrace } from "../../trace/read/read-trace.ts";
import { tempDir } from "./process.ts";

export function jsonl(rows) {
  return rows.map((row) => `${typeof row === "string" ? row : JSON.stringify(row)}\n`).join("");
}

/** A row so many seconds into 2026. */
export function rowAt(seconds, fields = {}) {
  const at = new Date(Date.UTC(2026, 0, 1) + seconds * 1000).toISOString().replace("Z", "000Z");
  return { v: 1, at, event: "tools/call", wire: "mcp", outcome: "success", ...fields };
}

/** Reads text or bytes as a trace file. Warnings name the file `t`. */
export async function readContent(content) {
  using dir = tempDir();
  const path = `${dir.path}/t`;
  await Deno.writeFile(path, typeof content === "string" ? new TextEncoder().encode(content) : content);
  const warnings = [];
  const entries = await Array.fromAsync(
    readTrace(path, { warn: (text) => warnings.push(text.replace(path, "t")) }),
  );
  return {
    rows: entries.map(({ row }) => row),
    positions: entries.map(({ position }) => position),
    warnings,
  };
}
