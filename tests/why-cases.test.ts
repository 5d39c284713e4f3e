import assert from "node:assert/strict";
import * as fc from "fast-check";
import { diagnose, readTrace } from "../mod.ts";
import { ROOT } from "./support/process.ts";

function casesIn(folder) {
  const path = `${ROOT}fixtures/${folder}`;
  return [...Deno.readDirSync(path)].filter(({ name }) => name.endsWith("expected.json"))
    .flatMap(({ name }) => Object.entries(JSON.parse(Deno.readTextFileSync(`${path}/${name}`))))
    .map(([name, expected]) => ({ name, path: `${path}/${name}`, expected }));
}

const CASES = casesIn("cases");

for (const { name, path, expected } of [...CASES, ...casesIn("clients")]) {
  Deno.test(`${name} is ${expected.verdict} ${expected.stage ?? ""}`, async () => {
    const turns = await diagnose(path);
    assert.equal(turns.length, expected.turns ?? (name.includes("two-chats") ? 2 : 1));
    for (const { verdict, stage, antipattern_id, stages, detail, fix, warnings } of turns) {
      assert.equal(verdict, expected.verdict, detail);
      if (expected.stage || verdict === "PASS") assert.equal(stage, expected.stage ?? null, detail);
      if (expected.antipattern_id) assert.equal(antipattern_id, expected.antipattern_id, detail);
      if (expected.fix) assert.ok(fix.includes(expected.fix), fix);
      const warned = warnings.map((warning) => warning.antipattern_id);
      if (expected.warnings?.length === 0) assert.deepEqual(warned, []);
      for (const id of expected.warnings ?? []) {
        assert.ok(warned.includes(id), `${id} is not among ${warned}`);
      }
      const broken = stages.filter(({ status }) => status === "broken");
      assert.deepEqual(broken.map((one) => one.stage), verdict === "ANTIPATTERN" ? [stage] : []);
      assert.ok(broken.every(({ rows }) => rows.length > 0) && (fix === null) === (verdict === "PASS"));
    }
  });
}

/** The rows of a case as another user's: a session and a chat of its own, at another time. */
function asStranger(rows, index, shiftMs, withIds) {
  const text = JSON.stringify(rows).replaceAll("5f2caaaa", `5f2c${index}aaa`).replaceAll(
    "0b1f6c1e",
    `0b1f6c1${index}`,
  );
  const own = withIds
    ? text
    : text.replaceAll("Yokohama", `Town${index}`).replaceAll(":8000", `:800${index}`);
  return JSON.parse(own).map((row) => ({
    ...row,
    at: new Date(Date.parse(row.at) + shiftMs).toISOString(),
    ...withIds && { chat_id: `chat-${index}`, debug: { ...row.debug, chat_id_source: "header" } },
  }));
}

async function verdictsOf(rows) {
  return (await diagnose(rows)).map(({ at, verdict, antipattern_id }) => `${at} ${verdict} ${antipattern_id}`)
    .sort();
}

const TRACES = await Promise.all(CASES.map(({ path }) => Array.fromAsync(readTrace(path))));
const startOf = (row) => Date.parse(row.at);
const endOf = (row) => Date.parse(row.at) + row.duration_ms;

function interleaving(traces, withIds) {
  const stranger = fc.tuple(fc.constantFrom(...traces.keys()), fc.integer({ min: 0, max: 1500 }));
  return fc.asyncProperty(
    fc.array(stranger, { minLength: 2, maxLength: 5 }),
    fc.boolean(),
    async (picks, byEnd) => {
      const chats = picks.map(([which, shiftMs], index) =>
        asStranger(traces[which], index, shiftMs, withIds)
      );
      const alone = (await Promise.all(chats.map(verdictsOf))).flat().sort();
      const time = byEnd ? endOf : startOf;
      assert.deepEqual(await verdictsOf(chats.flat().sort((a, b) => time(a) - time(b))), alone);
    },
  );
}

Deno.test("interleaving chats that have ids changes no verdict, even where all else is alike", async () => {
  await fc.assert(interleaving(TRACES, true), { seed: 6, numRuns: 200 });
});

Deno.test("interleaving chats with no ids changes no verdict, where their prompts and servers differ", async () => {
  // With no id, a request that lacks a server's tools cannot be told from one that has nothing to do with it.
  const usable = TRACES.filter((rows) =>
    rows.some(({ tool_names }) => tool_names?.length) && rows.some(({ event }) => event === "tools/list") &&
    rows.some(({ user }) => user?.includes("Yokohama"))
  );
  const anonymous = usable.map((rows) => rows.map((row) => ({ ...row, chat_id: undefined })));
  const apart = anonymous.map((rows, index) =>
    JSON.parse(JSON.stringify(rows).replaceAll(/find_(?=muni|stat|trans)/g, `find${index}_`))
  );
  assert.ok(apart.length > 25);
  await fc.assert(interleaving(apart, false), { seed: 6, numRuns: 200 });
});
