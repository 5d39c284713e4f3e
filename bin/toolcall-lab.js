#!/usr/bin/env node
// The npm package's command. It runs under Node.js, and hands over to the Deno that came with the package.
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { constants } from "node:os";
import { basename, delimiter, dirname, join, resolve } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";

/** cli/permissions.ts gives up what the chosen command does not need. */
const GRANTS = "--no-prompt --allow-env --allow-net --allow-read --allow-write --allow-sys --allow-run";
const ROOT = fileURLToPath(new URL("..", import.meta.url));
const IS_WINDOWS = process.platform === "win32";
const SIGNALS = IS_WINDOWS ? ["SIGINT"] : ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR2"];

const words = process.argv.slice(2);
const args = ["run", ...GRANTS.split(" "), ...entry(), ...words];
const env = { DENO_NO_UPDATE_CHECK: "1", ...process.env, TOOLCALL_LAB_RUN_AS: runAs() };
// A shell's <(…) names a descriptor, and Node.js passes on only those that it is told to.
const pipes = words.flatMap((word) => /(?:^|=)\/dev\/fd\/(\d{1,3})$/.exec(word)?.[1] ?? []).map(Number)
  .filter((fd) => fd > 2 && existsSync(`/dev/fd/${fd}`));
const ownDeno = findDeno();

if (ownDeno && process.execve && !IS_WINDOWS && pipes.length === 0) {
  process.execve(ownDeno, [ownDeno, ...args], env);
} else runAsChild(ownDeno ?? "deno");

/** The source runs where npm skipped the script that bundles, or linked a checkout whose bundle may be stale. */
function entry() {
  const bundle = join(ROOT, "dist", "toolcall-lab.js");
  return existsSync(bundle) && !existsSync(join(ROOT, ".git"))
    ? ["--no-config", "--unstable-no-legacy-abort", bundle]
    : ["--config", join(ROOT, "deno.json"), join(ROOT, "main.ts")];
}

/** The binary itself, whether or not npm ran Deno's install script. That package's command drops signals. */
function findDeno() {
  try {
    return createRequire(import.meta.url)("deno/install_api.cjs").runInstall();
  } catch {
    return undefined;
  }
}

/** What the user typed, for hints. */
function runAs() {
  const path = process.argv[1];
  if (process.env.npm_command === "exec") {
    // From npx's cache the bare name would be looked up in the registry, where this package is not.
    if (!ROOT.includes("_npx")) return "npx toolcall-lab";
  } else if (!process.env.npm_command) {
    const folders = (process.env.PATH ?? "").split(delimiter).map((folder) => resolve(folder));
    if (folders.includes(dirname(path))) return basename(path);
    if (IS_WINDOWS) return "toolcall-lab";
  }
  return /\s/.test(path) ? `"${path}"` : path;
}

function runAsChild(deno) {
  const stdio = Array.from(
    { length: Math.max(2, ...pipes) + 1 },
    (_, fd) => fd <= 2 || pipes.includes(fd) ? fd : "ignore",
  );
  // On Windows the console signals both processes, and kill would end the lab without its clean-up.
  for (const signal of SIGNALS) process.on(signal, () => IS_WINDOWS || child.kill(signal));
  const child = spawn(deno, args, { stdio, env });
  child.on("error", (error) => {
    console.error(
      `Cannot start Deno: ${error.message}. Install this package again without --omit=optional, ` +
        "or put deno on PATH. npm has no Deno for musl systems such as Alpine.",
    );
    process.exit(2);
  });
  child.on("exit", (code, signal) => {
    if (!signal) process.exit(code);
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
    process.exit(128 + constants.signals[signal]);
  });
}
