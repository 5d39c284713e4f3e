import assert from "node:assert/strict";
import { crc32 } from "node:zlib";
import { diagnose, readTrace } from "../mod.ts";
import { verify } from "../mock/verify/verify.ts";
import { longRows } from "../scripts/bench/long-session.ts";
import { LogFile } from "../trace/log-file.ts";
import { Shelf } from "../trace/read/shelf.ts";
import { tempDir } from "./support/process.ts";

const ROWS = await longRows({ rounds: 4, tools: 12 });

function write(log, rows) {
  for (const row of rows) log.append(JSON.stringify(row), row);
}

function open(path, options = {}) {
  const log = new LogFile(path, { compact: true, keep: 0, ...options }, assert.fail);
  return Object.assign(log, { [Symbol.dispose]: () => log.close() });
}

function compactLines(rows) {
  using dir = tempDir();
  using log = open(`${dir.path}/t.jsonl`);
  write(log, rows);
  return Deno.readTextFileSync(log.path).trimEnd().split("\n");
}

async function read(path) {
  const warnings = [];
  const rows = await Array.fromAsync(readTrace(path, { warn: (text) => warnings.push(text) }));
  return { rows, warnings };
}

const sizeOf = (lines) => lines.join("\n").length;

for (const api of ["chat", "responses", "messages", "gemini", "ollama"]) {
  Deno.test(`${api}: a compact log gives the same rows, and holds each screenshot and file about once`, async () => {
    const rows = await longRows({ api, stream: true, rounds: 5, tools: 20, screenshotBytes: 40_000 });
    const lines = compactLines(rows);
    assert.ok(sizeOf(lines) < 2 * 5 * 40_000, `${sizeOf(lines)}`);
    using dir = tempDir();
    const { rows: back, warnings } = await read(
      dir.write("t.jsonl", `\uFEFF# saved\r\n${lines.join("\r\n")}`),
    );
    assert.deepEqual(warnings, []);
    assert.ok(JSON.stringify(back) === JSON.stringify(rows));
  });
}

Deno.test("compact and plain writers share a file, and one goes on right after another's torn line", async () => {
  using dir = tempDir();
  const path = `${dir.path}/t.jsonl`;
  using a = open(path), b = open(path), plain = open(path, { compact: false });
  for (const [n, row] of ROWS.entries()) {
    if (n === 3) Deno.writeTextFileSync(path, compactLines([row])[0].slice(0, 3000), { append: true });
    for (const log of [a, b, plain]) write(log, [row]);
  }
  const { rows, warnings } = await read(path);
  assert.deepEqual(rows, ROWS.flatMap((row) => [row, row, row]));
  assert.deepEqual(warnings, [`Skipped ${path}:10: its first part is torn.`]);
});

Deno.test("each rotated file can be read alone", async () => {
  using dir = tempDir();
  using log = open(`${dir.path}/t.jsonl`, { maxBytes: 40_000, keep: 9 });
  write(log, ROWS);
  const names = [...Deno.readDirSync(dir.path)].map(({ name }) => name).sort().reverse();
  assert.ok(names.length > 1);
  const files = await Promise.all(names.map((name) => read(`${dir.path}/${name}`)));
  assert.deepEqual(files.flatMap(({ rows }) => rows), ROWS);
});

Deno.test("rows after a truncation are whole, even where another writer has filled the file again", async () => {
  using dir = tempDir();
  using log = open(`${dir.path}/t.jsonl`), other = open(log.path, { compact: false });
  write(log, ROWS.slice(0, 6));
  Deno.truncateSync(log.path);
  write(other, ROWS);
  write(log, ROWS.slice(6));
  assert.deepEqual(await read(log.path), { rows: [...ROWS, ...ROWS.slice(6)], warnings: [] });
});

Deno.test("whichever compact line is edited, torn or cut off, it is named, no row is wrong and nobody is blamed", async () => {
  using dir = tempDir();
  const lines = compactLines(ROWS);
  const harms = {
    edited: (at) => lines.with(at, lines[at].replace(/("pieces":\[".*?)e/, "$1E")),
    torn: (at) => lines.with(at, lines[at].slice(0, -100)),
    killed: (at) => [...lines.slice(0, at), lines[at].slice(0, 60)],
  };
  for (const at of lines.flatMap((line, at) => line.startsWith('{"v":2') ? at : [])) {
    for (const [name, harm] of Object.entries(harms)) {
      const path = dir.write("t.jsonl", harm(at).join("\n"));
      const { rows, warnings } = await read(path);
      assert.match(warnings[0], new RegExp(`t.jsonl:${at + 1}: it is (damaged|torn)`));
      for (const row of rows) {
        if (row.event !== "lost") {
          assert.deepEqual(
            row,
            ROWS.find(({ id }) => id === row.id),
          );
        }
      }
      for (const { verdict, antipattern_id } of await diagnose(path, { warn() {} })) {
        assert.deepEqual([name, at, verdict, antipattern_id], [name, at, "INCONCLUSIVE", null]);
      }
    }
  }
});

Deno.test("rows that repeat a deleted line name its place, and are not held against an expectation", async () => {
  using dir = tempDir();
  const path = dir.write("t.jsonl", compactLines(ROWS).toSpliced(4, 1).join("\n"));
  const { rows, warnings } = await read(path);
  assert.match(warnings[0], /t.jsonl:5: it repeats content of a missing or damaged line after line 4\.$/);
  assert.equal(rows[4].event, "lost");
  const turns = await diagnose(rows);
  assert.deepEqual([...new Set(turns.map(({ verdict }) => verdict))], ["INCONCLUSIVE"]);
  assert.match(turns[0].detail, /^Row 5 may belong to this turn/);
  const report = await verify([{ called: "read_file", times: 4, source: "e:1" }], [path]);
  assert.equal(report.inconclusive, 1);
});

Deno.test("a few pieces that would make an endless row are refused", async () => {
  const pieces = ["x", ...Array.from({ length: 60 }, (_, n) => [n, n])];
  const compact = { series: "s", first: 0, pieces, fields: { result: 60 } };
  const line = { v: 2, event: "tools/call", result: null, compact, crc32: crc32(JSON.stringify(compact)) };
  using dir = tempDir();
  const { warnings } = await read(
    dir.write("t.jsonl", [ROWS[0], line].map((row) => JSON.stringify(row)).join("\n")),
  );
  assert.match(warnings[0], /t.jsonl:2: its pieces are not grouped/);
});

Deno.test("series that do not fit in memory together still give their pieces", () => {
  using shelf = new Shelf(1);
  for (const first of [0, 1, 2]) {
    for (const name of ["a", "横\ud800"]) {
      const series = shelf.take(name);
      series.add({ first, pieces: [first < 2 ? name + first : [0, 1]], position: first + 1 });
      shelf.put(name, series);
    }
  }
  for (const name of ["a", "横\ud800"]) {
    assert.deepEqual(shelf.take(name).spell(2, 99), { text: `${name}0${name}1` });
  }
});

Deno.test("a request that is still arriving when its pending row is written stays in its turn", async () => {
  const rows = ROWS.flatMap((row) => {
    if (row.wire !== "model") return [row];
    const request = { ...row.request, body: row.request.body.slice(0, 500) };
    const { v, at, id, wire, event: awaiting } = row;
    return [{ v, at, id, wire, event: "pending", outcome: "pending", awaiting, request }, row];
  });
  assert.deepEqual((await diagnose(rows)).map(({ verdict, calls }) => [verdict, calls.length]), [[
    "PASS",
    4,
  ]]);
});

Deno.test("diagnose makes the parsed lines of a compact log whole, and leaves them as they are", async () => {
  const lines = compactLines(ROWS);
  const parsed = lines.map((line) => JSON.parse(line));
  assert.ok(parsed.some(({ v }) => v === 2));
  assert.deepEqual(await diagnose(parsed, { warn: assert.fail }), await diagnose(ROWS));
  assert.deepEqual(parsed.map((line) => JSON.stringify(line)), lines);

  const warnings = [];
  const turns = await diagnose(parsed.toSpliced(3, 1), { warn: (text) => warnings.push(text) });
  assert.deepEqual([...new Set(turns.map(({ verdict }) => verdict))], ["INCONCLUSIVE"]);
  assert.match(warnings[0], /rows:\d+: it repeats content of a missing/);
  await assert.rejects(diagnose(lines), /Cannot read row 1: it is not an object/);
  await assert.rejects(diagnose([{ ...ROWS[0], v: 3 }]), /row 1: it has row format 3/);
});
