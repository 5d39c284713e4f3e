import assert from "node:assert/strict";
import { commands } from "../tests/support/surface/internals.ts";
import { JOBS } from "../web/jobs.ts";
import { addExamples } from "./examples.ts";
import { COMMANDS } from "./program.ts";

Deno.test("each command belongs to one job", () => {
  assert.deepEqual(JOBS.flatMap((job) => job.commands).sort(), Object.keys(COMMANDS).sort());
});

Deno.test("each command's help has an example, and each example has only flags that exist", async () => {
  const all = await commands();
  const lines = JOBS.flatMap(({ examples }) => examples);
  for (const command of all) {
    addExamples(command);
    for (const one of [command, ...command.commands]) {
      let help = "";
      one.configureOutput({ writeOut: (text) => help += text }).outputHelp();
      const own = help.split("\nExamples:\n")[1].match(/(?<=^ {2}toolcall-lab ).*/gm);
      assert.ok(own, `${command.name()} ${one.name()} has no example`);
      lines.push(...own);
    }
  }
  for (const line of lines) {
    const [name, ...words] = line.replace(/".*?"| -- .*/g, "").split(" ");
    const command = all.find((one) => one.name() === name);
    const inner = command.commands.find((one) => one.name() === words[0]) ?? command;
    const known = inner.options.flatMap(({ long, short }) => [long, short]);
    assert.deepEqual(words.filter((word) => /^--?\w/.test(word) && !known.includes(word)), [], line);
  }
});
