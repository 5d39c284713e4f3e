import { fileURLToPath } from "node:url";
import { readLines } from "../../base/lines.ts";
import { permissionFlags } from "../../cli/permissions.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** The developer's own lab variables must not reach the processes under test. */
export function cleanEnv(env) {
  const own = /^(MCP_|LAB_|MOCK_|OPENAI_|ANTHROPIC_|TYPESAFE_|PORT$)/;
  const inherited = Object.entries(Deno.env.toObject()).filter(([name]) => !own.test(name));
  return { ...Object.fromEntries(inherited), NO_COLOR: "1", ...env };
}

/** Deno's own cache. A process that gets another home or cache folder needs it as DENO_DIR, or downloads every package. */
export function denoDir() {
  const { stdout } = new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).outputSync();
  return JSON.parse(new TextDecoder().decode(stdout)).denoDir;
}

/** The command line that runs the lab. */
export function labCommand(...args) {
  return commandWith(permissionFlags(), args);
}

function commandWith(flags, args) {
  return [Deno.execPath(), "run", ...flags, `${ROOT}main.ts`, ...args];
}

export function spawnCli(args, { env = {}, cwd = ROOT, flags = permissionFlags() } = {}) {
  const [program, ...rest] = commandWith(flags, args);
  const piped = { stdin: "piped", stdout: "piped", stderr: "piped" };
  return new Deno.Command(program, { args: rest, env: cleanEnv(env), clearEnv: true, cwd, ...piped }).spawn();
}

/** Runs a command of the lab to its end. */
export async function runCli(args, { input = "", ...options } = {}) {
  const child = spawnCli(args, options);
  const feeding = new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
  const { code, stdout, stderr } = await child.output();
  await feeding;
  const decoder = new TextDecoder();
  return { code, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
}

/** Starts `serve` (or another listening command) as a process on a free port, with a log in a folder of its own. */
export async function spawnLab(args = [], { command = "serve", ...options } = {}) {
  const dir = await Deno.makeTempDir();
  const log = `${dir}/trace.jsonl`;
  const env = { MCP_TOOLCALL_LOG: log, ...options.env };
  const child = spawnCli([command, "--port", "0", "--json", ...args], { ...options, env });
  let printed = "";
  const stderr = (async () => {
    for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) printed += text;
    return printed;
  })();
  const lines = readLines(child.stdout, 2 ** 20);
  const first = await lines.next();
  if (first.done) throw new Error(`The lab did not start: ${await stderr}`);
  const stdout = Array.fromAsync(lines);
  const { url, mcp_url: mcpUrl } = JSON.parse(first.value);
  let stopping;
  const stop = (signal = "SIGTERM") =>
    stopping ??= (async () => {
      child.kill(signal);
      await child.stdin.close();
      return { code: (await child.status).code, stderr: await stderr, stdout: (await stdout).join("\n") };
    })();
  return {
    url,
    mcpUrl,
    log,
    dir,
    stop,
    stderr: () => printed,
    rows: () => jsonLines(Deno.readTextFileSync(log)),
    async [Symbol.asyncDispose]() {
      await stop();
      await Deno.remove(dir, { recursive: true });
    },
  };
}

export function jsonLines(text) {
  return text.split("\n").filter(Boolean).map((line) => JSON.parse(line));
}

/** A folder that is removed at the end of the test. `write` returns the new file's path. */
export function tempDir() {
  const path = Deno.makeTempDirSync();
  return {
    path,
    write(name, content) {
      Deno.writeTextFileSync(
        `${path}/${name}`,
        typeof content === "string" ? content : JSON.stringify(content, null, 2),
      );
      return `${path}/${name}`;
    },
    [Symbol.dispose]: () => Deno.removeSync(path, { recursive: true }),
  };
}

/** Polls until the check returns something truthy, and returns that. */
export async function eventually(check) {
  for (let tries = 0; tries < 1000; tries++) {
    const value = await check();
    if (value) return value;
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  throw new Error(`This never came true: ${check}`);
}
