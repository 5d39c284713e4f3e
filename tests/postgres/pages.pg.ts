import assert from "node:assert/strict";
import { startLab } from "../../mod.ts";
import { open, PROMPT } from "../support/pages.ts";
import { postgresForFile } from "./server.ts";

const server = postgresForFile();

Deno.test("a form that reaches two instances runs once, and each shows its result and its turn", async () => {
  const database = await server.database();
  await using one = await startLab({ database }), two = await startLab({ database });
  await one.addFaults({ fault: "delay", ms: 200 });
  const form = { once: "1", arg0: "Yokohama", prompt: PROMPT };
  for (const [before, path] of ["/?tool=find_municipalities", "/c"].entries()) {
    const sent = await Promise.all([one, two].map((lab) => open(lab.url + path, { form })));
    assert.equal((await one.calls()).length, before + 1);
    for (const [index, lab] of [two, one].entries()) {
      const { text } = await open(lab.url + sent[index].headers.get("location"));
      const [turn] = /\/traces\/\d+/.exec(text);
      assert.match((await open(lab.url + turn)).text, /Open the (call|chat)[^]*14109/);
    }
  }
});
