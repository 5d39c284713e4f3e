// deno task bundle. Writes the whole lab as one file.
import { gzipSync } from "node:zlib";
import { permissionFlags } from "../cli/permissions.ts";
import config from "../deno.json" with { type: "json" };

const OUT = "dist/toolcall-lab.js";
/** It reads files of its own package, so it cannot be bundled. */
const EXTERNAL = "playwright-core";
const PROGRAM = "./cli/program.ts";

async function bundle(...args: string[]): Promise<string> {
  const { success, stdout } = await new Deno.Command(Deno.execPath(), {
    args: ["bundle", "--quiet", "--frozen-lockfile", ...args],
    stderr: "inherit",
  }).output();
  if (!success) Deno.exit(1);
  return new TextDecoder().decode(stdout);
}

function replaceImport(code: string, specifier: string, replacement: string): string {
  const parts = code.split(`import("${specifier}")`);
  if (parts.length !== 2) throw new Error(`Expected one dynamic import of ${specifier}.`);
  return parts.join(replacement);
}

const main = replaceImport(await bundle(`--external=${PROGRAM}`, "main.ts"), PROGRAM, "loadProgram()");
const program = replaceImport(
  await bundle("--format=cjs", `--external=${EXTERNAL}`, PROGRAM),
  EXTERNAL,
  "importExternal()",
);
// The worker of a tap starts from the program's entry, which is now this file.
const [before, after, ...others] = program.split(/import_meta\d*\.resolve\("\.\.\/\.\.\/main\.ts"\)/);
if (after === undefined || others.length > 0) throw new Error("Expected one mention of main.ts.");
const script =
  `(function (module, require, importExternal, bundleUrl) {"use strict";${before}bundleUrl${after}\n})`;
const loader = `
// The program is a gzipped script. As plain code it would take many times as long to parse as Deno takes to
// start, and the server behind \`tap --stdio\` would wait for that.
async function loadProgram() {
  const { createRequire } = await import("node:module");
  const { gunzipSync } = await import("node:zlib");
  const module = { exports: {} };
  // Deno would fetch a literal specifier at each start. This one waits until a browser is driven.
  const importExternal = () => import(String(${JSON.stringify(config.imports[EXTERNAL])}));
  const script = gunzipSync(Uint8Array.fromBase64(packedProgram()), { chunkSize: 2 ** 23 }).toString();
  (0, eval)(script)(module, createRequire(import.meta.url), importExternal, import.meta.url);
  return module.exports;
}
function packedProgram() {
  return "${gzipSync(script, { level: 9 }).toString("base64")}";
}
`;
const shebang = `#!/usr/bin/env -S deno run ${
  permissionFlags().join(" ")
} --no-config --unstable-no-legacy-abort`;

await Deno.mkdir("dist", { recursive: true });
await Deno.writeTextFile(OUT, `${shebang}\n${main}${loader}`, { mode: 0o755 });
console.error(`Wrote ${OUT}.`);
