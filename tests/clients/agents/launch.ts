import { dirname } from "node:path";
import { labCommand, ROOT } from "../../support/process.ts";
import { INSTALL } from "./install.ts";

export const OUT = `${ROOT}test-results/agents`;
const LIMIT_SECONDS = "150";
/** Deno's packages are kept by the registry that they came from. */
export const DENO_ENV = Object.fromEntries(
  Object.entries(Deno.env.toObject()).filter(([name]) => /^(DENO_DIR|NPM_CONFIG_REGISTRY)$/.test(name)),
);

/** Writes an agent's files into a home of its own. `options` start a process there, with an empty environment. */
export async function prepareHome(home, { files, env, command: program }) {
  await Deno.mkdir(`${home.path}/work`);
  if (program[0] === "node") {
    await Deno.symlink(`${INSTALL}/js/node_modules`, `${home.path}/work/node_modules`);
  }
  const written = Object.entries(files).map(([file, content]) => {
    Deno.mkdirSync(dirname(`${home.path}/${file}`), { recursive: true });
    return [file, Deno.readTextFileSync(home.write(file, content))];
  });
  const variables = {
    HOME: home.path,
    PATH: `${INSTALL}/js/node_modules/.bin:${INSTALL}/node/bin:${Deno.env.get("PATH")}`,
    OPENAI_API_KEY: "dummy",
    DO_NOT_TRACK: "1",
    NO_COLOR: "1",
    ...DENO_ENV,
    ...env,
  };
  return { written, options: { cwd: `${home.path}/work`, clearEnv: true, env: variables, stdin: "null" } };
}

/** Runs an agent under the lab's command `words`, in a home of its own. `changed` are its files that were written to. */
export async function runAgent(home, setUp, words, log) {
  const { written, options } = await prepareHome(home, setUp);
  await Deno.writeTextFile(log, "");
  const line = labCommand(...words, "--log", log, "--", ...setUp.command);
  const output = await new Deno.Command("timeout", {
    args: ["--kill-after=10", LIMIT_SECONDS, ...line],
    ...options,
  }).output();
  const [stdout, stderr] = [output.stdout, output.stderr].map((bytes) => new TextDecoder().decode(bytes));
  await Deno.writeTextFile(log.replace(/jsonl$/, "txt"), `${stdout}\n${stderr}`);
  const changed = written.filter(([file, text]) => Deno.readTextFileSync(`${home.path}/${file}`) !== text);
  return { code: output.code, stdout, stderr, changed };
}
