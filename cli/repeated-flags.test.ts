import assert from "node:assert/strict";
import { Command } from "commander";
import { collect } from "./command.ts";
import { warnOfRepeatedFlags } from "./repeated-flags.ts";

function warningsFor(line) {
  const program = new Command();
  program.command("run").option("--token <token>", "").option("--mcp <url>", "", collect)
    .option("--tools <list>", "").option("--json", "").action(() => {});
  warnOfRepeatedFlags(program);
  const [said, { error }] = [[], console];
  console.error = (text) => said.push(text);
  try {
    program.parse(line.split(" "), { from: "user" });
  } finally {
    console.error = error;
  }
  return said;
}

Deno.test("a flag that loses values is warned of once, without them", () => {
  assert.deepEqual(warningsFor("run --token a --token=b --token c"), [
    "Warning: --token takes one value and was given several. Only the last is used.",
  ]);
});

Deno.test("a repeated flag that loses nothing gets no warning", () => {
  assert.deepEqual(
    warningsFor("run --token a --token a --mcp a --mcp b --tools a --tools b --json --json"),
    [],
  );
});
