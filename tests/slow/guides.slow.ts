import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { readLines } from "../../base/lines.ts";
import { guideSteps, isShown } from "../support/guide.ts";
import { cleanEnv, eventually, labCommand, ROOT, tempDir } from "../support/process.ts";

const GUIDES = `${ROOT}docs/guides`;
const DEFAULT_URL = "http://127.0.0.1:8000";
const LOOPBACK_URL = /http:\/\/127\.0\.0\.1:\d+/;
const END = "end of the command, which exited with ";

/** One shell for a whole guide, so that `cd`, `export`, `$?` and `kill %1` work as they do for a reader. */
function openShell(home) {
  const launcher = `#!/bin/sh\nexec ${labCommand().map((word) => `'${word}'`).join(" ")} "$@"\n`;
  Deno.mkdirSync(`${home}/bin`);
  Deno.writeTextFileSync(`${home}/bin/toolcall-lab`, launcher, { mode: 0o755 });
  const env = cleanEnv({ PATH: `${home}/bin:${Deno.env.get("PATH")}`, TMPDIR: home });
  const options = { cwd: home, env, clearEnv: true, stdin: "piped", stdout: "piped" };
  const bash = new Deno.Command("bash", options).spawn();
  const input = bash.stdin.getWriter();
  const type = (line) => input.write(new TextEncoder().encode(`${line}\n`));
  const output = readLines(bash.stdout, 2 ** 20);
  let code = 0;
  return {
    async run(command) {
      await type(`(exit ${code}); {\n${command}\n} </dev/null 2>&1; printf '\\n${END}%s\\n' $?`);
      for (let printed = "";;) {
        const { value: line, done } = await output.next();
        assert.ok(!done, `The shell ended at: ${command}\n${printed}`);
        if (line.startsWith(END)) return { code: code = Number(line.slice(END.length)), printed };
        printed += `${line}\n`;
      }
    },
    async [Symbol.asyncDispose]() {
      await type("kill $(jobs -p) 2>/dev/null; wait");
      await input.close();
      await Array.fromAsync(output);
      await bash.status;
    },
  };
}

/** A server gets a free port in place of 8000. Gives its URL once it has printed what the guide shows. */
async function startServer(shell, { command, shown }, log) {
  await shell.run(`: >'${log}'; ${command.slice(0, -1)} --port 0 >'${log}' 2>&1 &`);
  const printed = () => Deno.readTextFileSync(log);
  await eventually(() => isShown(printed(), shown) && LOOPBACK_URL.test(printed()))
    .catch(() => assert.fail(`$ ${command}\n${printed()}\nThe guide shows:\n${shown}`));
  return printed().match(LOOPBACK_URL)[0];
}

async function follow(markdown) {
  const steps = guideSteps(markdown);
  assert.ok(steps.some(({ command }) => command.startsWith("toolcall-lab ")), "The guide runs no command.");
  using dir = tempDir();
  // Only tracked files, since following a guide in the clone leaves others behind.
  const tracked = execFileSync("git", ["ls-files", "examples", "fixtures/cases"], {
    cwd: ROOT,
    encoding: "utf8",
  });
  for (const path of tracked.trim().split("\n")) cpSync(`${ROOT}${path}`, `${dir.path}/${path}`);
  await using shell = openShell(dir.path);
  let url;
  for (const [index, step] of steps.entries()) {
    const { command, shown } = step;
    const others = url ? command.replaceAll(DEFAULT_URL, "") : command;
    assert.doesNotMatch(others, /https?:\/\//, `The guide did not start the server of: ${command}`);
    if (command.endsWith(" &")) {
      url = await startServer(shell, step, `${dir.path}/server.txt`);
      continue;
    }
    const { code, printed } = await shell.run(command.replaceAll(DEFAULT_URL, url));
    const transcript = `$ ${command}\n${printed}`;
    assert.ok(code === 0 || steps[index + 1]?.command === "echo $?", `${transcript}It exited with ${code}.`);
    assert.ok(isShown(printed, shown), `${transcript}The guide shows:\n${shown}`);
  }
}

for (const { name } of Deno.readDirSync(GUIDES)) {
  Deno.test(`the commands of ${name} print what it shows`, () =>
    follow(Deno.readTextFileSync(`${GUIDES}/${name}`)));
}

Deno.test("a guide fails for a wrong line, a hidden exit code, an unmarked block, or no command", async () => {
  const block = (language, text) => `\`\`\`${language}\n${text}\n\`\`\`\n`;
  const guide = (text) => block("console", `${text}\n$ toolcall-lab --version`);
  for (
    const [markdown, error] of [
      [guide("$ seq 3\n1\n3"), /seq 3[^]*The guide shows/],
      [guide("$ seq 3\n…\n2\n1\n…"), /seq 3[^]*The guide shows/],
      [guide("$ false"), /exited with 1/],
      [guide("$ false\n$ echo $?\n2"), /echo \$\?\n1\n/],
      [guide(`$ echo ${DEFAULT_URL}`), /did not start the server/],
      [block("sh", "toolcall-lab --version"), /must be a console block/],
      [`<!-- needs: a model -->\n\n${guide("$ true")}`, /runs no command/],
    ]
  ) await assert.rejects(follow(markdown), error);
});
