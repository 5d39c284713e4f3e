import assert from "node:assert/strict";
import { cpSync, existsSync } from "node:fs";
import { dirname } from "node:path";
import { readLines } from "../../base/lines.ts";
import { cleanEnv, ROOT } from "../support/process.ts";

/** Runs a program to its end. */
export async function run([program, ...args], { input = "", env = {}, cwd } = {}) {
  const piped = { stdin: "piped", stdout: "piped", stderr: "piped" };
  const child = new Deno.Command(program, { args, cwd, env: cleanEnv(env), clearEnv: true, ...piped })
    .spawn();
  const feeding = new Blob([input]).stream().pipeTo(child.stdin).catch(() => {});
  const { code, signal, stdout, stderr } = await child.output();
  await feeding;
  const decoder = new TextDecoder();
  return { code, signal, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
}

/** The stdout of a program that has to succeed. */
export async function output(command, options) {
  const { code, stdout, stderr } = await run(command, options);
  assert.equal(code, 0, `${command.join(" ")}\n${stdout}\n${stderr}`);
  return stdout;
}

export async function smoke(command, env) {
  const printed = await output([Deno.execPath(), "task", "--quiet", "smoke", ...command], { cwd: ROOT, env });
  assert.match(printed, /✓ MCP 2025-11-25\n✓ MCP 2026-07-28\n[^]*✓ a mock file/);
}

/** Starts a command that goes on running, and reads its stdout up to the first line that matches. */
export async function start([program, ...args], pattern, { env = {}, cwd } = {}) {
  const streams = { stdin: "null", stdout: "piped", stderr: "null" };
  const child = new Deno.Command(program, { args, cwd, env: cleanEnv(env), clearEnv: true, ...streams })
    .spawn();
  for await (const line of readLines(child.stdout, 2 ** 20)) {
    if (pattern.test(line)) return { child, line, [Symbol.asyncDispose]: () => child[Symbol.asyncDispose]() };
  }
  assert.fail(`${program} ended without printing ${pattern}`);
}

/** The command that `serve` suggests for another terminal. */
export async function hintOf(command, options) {
  await using lab = await start([...command, "serve", "--port", "0"], / list http/, options);
  return lab.line.trim().replace(/ list http.*/, "");
}

/** A new Git repository with the checkout's files as they are now, and nothing built. */
export async function copyCheckout(to) {
  const listed = await output(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: ROOT,
  });
  for (const file of listed.split("\0").filter((file) => file && existsSync(ROOT + file))) {
    Deno.mkdirSync(dirname(`${to}/${file}`), { recursive: true });
    cpSync(ROOT + file, `${to}/${file}`);
  }
  const identity = [
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.com",
    "-c",
    "commit.gpgsign=false",
  ];
  for (const args of [["init", "-q"], ["add", "."], [...identity, "commit", "-qm", "Copy"]]) {
    await output(["git", ...args], { cwd: to });
  }
  return to;
}

/** A user's project, whose settings would break the lab if Deno applied them to it. */
export function makeProject(path) {
  Deno.mkdirSync(path);
  const imports = { "zod": "./missing.js", "node:fs": "./missing.js" };
  Deno.writeTextFileSync(`${path}/deno.json`, JSON.stringify({ imports, nodeModulesDir: "manual" }));
  Deno.writeTextFileSync(`${path}/deno.lock`, "not a lock file");
  Deno.writeTextFileSync(`${path}/package.json`, JSON.stringify({ type: "commonjs" }));
  return path;
}
