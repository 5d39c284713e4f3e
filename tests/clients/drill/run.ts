// Drills a client, and holds it to its saved result. LAB_TEST_SAVE=1 saves the result instead, and renews the docs.
import { ROOT, runCli, tempDir } from "../../support/process.ts";
import { readSaved, savedPath, writeTables } from "./tables.ts";

export const ONE_CALL = "Find municipalities named Yokohama";
export const TWO_CALLS = "Find municipalities named Yokohama and Matsudo";
const SPARE_TOOLS = Array.from({ length: 130 }, (_, n) => ({
  name: `spare_${n}`,
  inputSchema: { type: "object", properties: {} },
}));

/** The quirks that cannot bite on one call among a few tools. */
export const RARE_QUIRKS = [
  { prompt: TWO_CALLS, only: ["reuses-index"] },
  { prompt: TWO_CALLS, only: ["drops-index"], prefix: "parallel-" },
  {
    faults: [{ method: "tools/list", call: 1, fault: "changedTools", add: SPARE_TOOLS }],
    only: ["max-128-tools"],
  },
];

/**
 * Each drill has a `command`, and may have `faults` that its healthy run passes with, the names to run `only`, and a
 * `prefix` for them. `chosen` are such names, with their prefix. `launch` runs the lab with the words that it is given.
 */
export async function drillClient(client, drills, chosen, { flags = [], launch = runCli } = {}) {
  const out = `${ROOT}test-results/${client}`;
  await Deno.mkdir(out, { recursive: true });
  const saved = readSaved(client);
  const unknown = chosen.find((name) => !saved.some((row) => row.name === name));
  if (unknown) throw new Error(`There is no case ${unknown}. See ${savedPath(client)}.`);
  const owner = (name) => drills.find(({ prefix = "", only }) => only?.some((own) => prefix + own === name));
  const rows = [];
  for (const drill of drills) {
    const { command, faults, prefix = "" } = drill;
    const own = chosen.filter((name) => (owner(name) ?? drills[0]) === drill).map((name) =>
      name.slice(prefix.length)
    );
    if (chosen.length > 0 && own.length === 0) continue;
    const only = chosen.length > 0 ? own : drill.only;
    using dir = tempDir();
    const { code, stdout, stderr } = await launch([
      ...["drill", "--json", "--traces", dir.path, ...flags],
      ...faults ? ["--mock", dir.write("mock.json", { faults })] : [],
      ...only ? ["--only", only.join()] : [],
      ...["--", ...command],
    ]);
    if (code > 1) throw new Error(stderr);
    const ran = JSON.parse(stdout).rows;
    for (const name of [...ran.map(({ name }) => name), ...drill === drills[0] ? ["healthy"] : []]) {
      for (const end of ["jsonl", "txt"]) {
        Deno.copyFileSync(`${dir.path}/${name}.${end}`, `${out}/${prefix}${name}.${end}`);
      }
    }
    rows.push(...ran.map(({ name, kind, outcome, stage, antipattern_id, evidence }) => (
      { name: prefix + name, kind, outcome, stage, antipattern_id, evidence }
    )));
  }
  if (!Deno.env.get("LAB_TEST_SAVE")) return report(client, rows, saved, chosen);
  const kept = chosen.length > 0
    ? saved.map((row) => rows.find(({ name }) => name === row.name) ?? row)
    : rows;
  Deno.writeTextFileSync(
    savedPath(client),
    `${JSON.stringify({ v: 1, event: "drill", rows: kept }, null, 2)}\n`,
  );
  await writeTables();
  return report(client, rows, kept, chosen);
}

/** Stricter than `--baseline`, since the docs must also change when a row gets better. */
function report(client, rows, saved, chosen) {
  const line = (row) =>
    row ? [row.outcome, row.stage, row.antipattern_id].filter(Boolean).join(" ") : "not run";
  const names = chosen.length > 0 ? chosen : new Set([...rows, ...saved].map(({ name }) => name));
  let passed = true;
  for (const name of names) {
    const [now, before] = [rows, saved].map((list) => line(list.find((row) => row.name === name)));
    console.log(
      now === before ? `✓ ${client} ${name}: ${now}` : `✗ ${client} ${name}: ${now}. Saved: ${before}`,
    );
    passed &&= now === before;
  }
  return passed;
}
