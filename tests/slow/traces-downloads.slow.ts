import assert from "node:assert/strict";
import { QUIRKS } from "../../mock/model/quirks.ts";
import { FAULT_KINDS } from "../../mock/server/faults/kinds.ts";
import { createHandler, diagnose, sendViaChat, startLab } from "../../mod.ts";
import { readTrace } from "../../trace/read/read-trace.ts";
import { FileRows } from "../../web/pages/traces/file-rows.ts";
import { jsonLines, ROOT, runCli, tempDir } from "../support/process.ts";
import { decoded, linksIn, marksIn, outcome, pagesOver, stored, verdictsIn } from "../support/trace-pages.ts";

const PROMPT = "Find municipalities named Yokohama";

/** Runs a mock file as its own heading says, and gives the verdict. */
async function replay(yaml) {
  using dir = tempDir();
  const [, prompt, flags] = /^# +MOCK_SCHEMA_PATH=\S+ toolcall-lab chat '(.*)'(.*)$/m.exec(yaml);
  const flag = (name) => new RegExp(`--${name} (\\S+)`).exec(flags)?.[1];
  await using lab = await createHandler({
    schema: dir.write("turn.yaml", yaml),
    revisions: flag("revision")?.split(),
  });
  const { rows, answer } = await sendViaChat({
    lab,
    prompt: prompt.replaceAll(String.raw`'\''`, "'"),
    modelName: flag("model-name"),
    toolChoice: flag("tool-choice"),
    timeoutMs: flag("timeout") ? 1200 : 30_000,
  }).catch(async (error) => {
    // The client gives up where it cannot connect or list, and the lab's own rows show why.
    if (!/answered (initialize|tools\/list)/.test(error.message)) throw error;
    return { rows: jsonLines(await (await lab(new Request("http://localhost/_lab/trace"))).text()) };
  });
  return { ...(await diagnose(rows))[0], answer };
}

/** Both downloads of the only turn in the rows have to end as it did. */
async function assertReproduced(rows) {
  const [original] = await diagnose(rows);
  const get = pagesOver(stored(rows));
  const [path, ...others] = linksIn(await get("/traces"));
  assert.deepEqual(others, []);
  const page = await get(path);
  assert.equal(marksIn(page).length > 0, original.verdict === "ANTIPATTERN");
  assert.deepEqual((await diagnose(jsonLines(await get(`${path}/trace.jsonl`)))).map(outcome), [
    outcome(original),
  ]);
  const again = await replay(await get(`${path}/mock.yaml`));
  assert.deepEqual(outcome(again), outcome(original), again.detail);
  return again;
}

for (const { name, needs = [] } of QUIRKS) {
  Deno.test(`the downloads of a turn reproduce the quirk ${name}`, async () => {
    const tools = Array.from(
      { length: 129 },
      (_, i) => ({ name: `t${i}`, inputSchema: { type: "object", properties: {} } }),
    );
    await using lab = await createHandler(needs.includes("over 128 tools") ? { mock: { tools } } : {});
    const toolChoice = needs.includes("forced tool_choice") ? "required" : undefined;
    const prompt = `${PROMPT} and Matsudo`;
    await assertReproduced(
      (await sendViaChat({ lab, prompt, toolChoice, modelName: `lab-model:${name}` })).rows,
    );
  });
}

for (const fault of Object.keys(FAULT_KINDS)) {
  Deno.test(`the downloads of a turn reproduce the fault ${fault}, from either side's rows`, async () => {
    const faults = [{ fault, tool: "find_municipalities", ...fault === "delay" && { ms: 20 } }];
    await using lab = await startLab({ mock: { faults }, revisions: ["2025-11-25"] });
    const { rows } = await sendViaChat({ lab, prompt: PROMPT, timeoutMs: fault === "hang" ? 1500 : 30_000 });
    const served = await Array.fromAsync(readTrace(lab.url), ({ row }) => row);
    await Promise.all([rows, served].map(assertReproduced));
  });
}

Deno.test("a mock file repeats the calls and the answer of a turn of several rounds", async () => {
  const { rows, answer, calls } = await sendViaChat({ prompt: "Prices in Matsudo for 2022" });
  const again = await assertReproduced(rows);
  assert.equal(calls.length, 2);
  assert.deepEqual(again.calls.map((call) => call.arguments), calls.map((call) => call.arguments));
  assert.equal(again.answer, answer);
});

Deno.test("the command on a turn's page reproduces it in a shell, whatever the prompt holds", async () => {
  const prompt = `-${PROMPT}. It's "$HOME" \`x\`\nrules: 1`;
  const get = pagesOver(stored((await sendViaChat({ prompt, modelName: "lab-model:drops-index" })).rows));
  const [path] = linksIn(await get("/traces"));
  const command = decoded(/<pre id="command">(.*)<\/pre>/.exec(await get(path))[1]);
  using dir = tempDir();
  const args = ["-c", command.replace("toolcall-lab chat", String.raw`printf '%s\n'`)];
  const words = new TextDecoder().decode((await new Deno.Command("sh", { args }).output()).stdout).split("\n")
    .slice(0, -1);
  assert.equal(words[0], ` ${prompt.split("\n")[0]}`);
  const env = { MOCK_SCHEMA_PATH: dir.write("turn.yaml", await get(`${path}/mock.yaml`)) };
  const { code, stderr } = await runCli(["chat", ...words, "--log", `${dir.path}/log`], { env });
  assert.equal(code, 1, stderr);
  assert.equal((await diagnose(`${dir.path}/log`))[0].antipattern_id, "DELTA_WITHOUT_INDEX");
});

Deno.test("each turn of every captured case has why's verdict on its page and in its downloads", async () => {
  const problems = [];
  for (const folder of ["cases", "clients"]) {
    for (const { name } of Deno.readDirSync(`${ROOT}fixtures/${folder}`)) {
      if (!/\.(har|jsonl)$/.test(name)) continue;
      const file = `${ROOT}fixtures/${folder}/${name}`;
      using rows = new FileRows();
      await rows.load(readTrace(file));
      const get = pagesOver(rows, { names: [name], originOf: (position) => rows.originOf(position) });
      const expected = await diagnose(file);
      const paths = linksIn(await get("/traces")).reverse();
      assert.equal(paths.length, expected.length, name);
      const shown = [];
      for (const path of paths) {
        const page = await get(path);
        const downloaded = (await diagnose(jsonLines(await get(`${path}/trace.jsonl`)))).map(outcome);
        const own = downloaded.find(([verdict, , id]) =>
          verdictsIn(page)[0] === verdict && page.includes(id ?? "")
        );
        shown.push(own);
        if (downloaded.length > 1 && !page.includes("realtime")) problems.push(`${name}: several turns`);
        if (own[0] === "ANTIPATTERN" && marksIn(page).length === 0) problems.push(`${name}: no mark`);
        const yaml = await get(`${path}/mock.yaml`);
        const again = await replay(yaml).catch((error) => ({ verdict: error.message }));
        const isPromised = !yaml.includes("may end differently");
        if (isPromised && String(outcome(again)) !== String(own)) {
          problems.push(`${name}: ${own} became ${outcome(again)}`);
        }
        if (/Cannot load/.test(again.verdict)) problems.push(`${name}: ${again.verdict}`);
      }
      assert.deepEqual(shown.sort(), expected.map(outcome).sort(), name);
    }
  }
  assert.deepEqual(problems, []);
});
