// deno task bundle. Writes the whole lab as one file.
import { permissionFlags } from "../cli/permissions.ts";
import config from "../deno.json" with { type: "json" };

const OUT = "dist/toolcall-lab.js";
/** It reads files of its own package, so it cannot be bundled. */
const EXTERNAL = "playwright-core";

const { success, stdout } = await new Deno.Command(Deno.execPath(), {
  args: ["bundle", "--quiet", "--frozen-lockfile", `--external=${EXTERNAL}`, "main.ts"],
  stderr: "inherit",
}).output();
if (!success) Deno.exit(1);

const [before, after, ...more] = new TextDecoder().decode(stdout).split(`import("${EXTERNAL}")`);
if (after === undefined || more.length > 0) throw new Error(`Expected one dynamic import of ${EXTERNAL}.`);
// Deno would fetch a literal specifier at each start. This one waits until a browser is driven.
const lazy = `import(String(${JSON.stringify(config.imports[EXTERNAL])}))`;
const shebang = `#!/usr/bin/env -S deno run ${
  permissionFlags().join(" ")
} --no-config --unstable-no-legacy-abort`;

await Deno.mkdir("dist", { recursive: true });
await Deno.writeTextFile(OUT, `${shebang}\n${before}${lazy}${after}`, { mode: 0o755 });
console.error(`Wrote ${OUT}.`);
