// What `deno task compile` embeds. Deno itself stands in for the runtime, so the file is read and never run.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { NEEDS } from "../../cli/permissions.ts";
import { ROOT, tempDir } from "../support/process.ts";

async function deno(args, env) {
  const { success, stdout, stderr } = await new Deno.Command(Deno.execPath(), { args, cwd: ROOT, env })
    .output();
  assert.ok(success, new TextDecoder().decode(stderr));
  return new TextDecoder().decode(stdout);
}

/** The files and packages that main.ts can reach, at once or on demand. */
async function needs() {
  const graph = JSON.parse(await deno(["info", "--json", "main.ts"]));
  const { npmPackages, redirects } = graph;
  const bySpecifier = new Map(graph.modules.map((module) => [module.specifier, module]));
  // An import of types alone has no `code`, and is rightly left out.
  const reached = new Set(graph.roots);
  for (const specifier of reached) {
    for (const { code } of bySpecifier.get(specifier).dependencies ?? []) {
      if (code) reached.add(redirects[code.specifier] ?? code.specifier);
    }
  }
  const modules = [...reached].map((specifier) => bySpecifier.get(specifier));
  const files = modules.filter(({ specifier }) => specifier.startsWith("file:"))
    .map(({ specifier }) => fileURLToPath(specifier));
  const packages = new Set(modules.flatMap(({ npmPackage }) => npmPackage ?? []));
  for (const id of packages) for (const dependency of npmPackages[id].dependencies) packages.add(dependency);
  return { files, manifests: [...packages].map((id) => `${npmPackages[id].localPath}/package.json`) };
}

Deno.test({
  name: "the binary holds every command, package and data file",
  ignore: Deno.build.os !== "linux",
  async fn() {
    using dir = tempDir();
    const output = `${dir.path}/not-the-lab`;
    await deno(["task", "compile", "--no-check", "--output", output], { DENORT_BIN: Deno.execPath() });
    const binary = readFileSync(output);
    const { files, manifests } = await needs();

    const commands = files.filter((file) => /^export const register\b/m.test(readFileSync(file, "utf8")));
    assert.ok(commands.length >= Object.keys(NEEDS).length, "the list reaches what is loaded on demand");
    assert.ok(files.some((file) => file.endsWith(".json")));
    assert.ok(manifests.some((file) => file.includes("/playwright-core/")));

    // Deno's printed list folds folders into one line, so the proof is each file's own bytes.
    // Files that are neighbours by name are neighbours there, so each search starts where the last one ended.
    let at = 0;
    for (const file of [...files, ...manifests].sort()) {
      const bytes = readFileSync(file);
      const next = binary.indexOf(bytes, at);
      at = next >= 0 ? next : binary.lastIndexOf(bytes);
      assert.ok(at >= 0, `${file} is not embedded`);
    }
  },
});
