// deno task compile [DENO'S FLAGS]. Writes dist/toolcall-lab. Exit 0 is no proof that it works: run deno task smoke.
import { permissionFlags } from "../cli/permissions.ts";
import config from "../deno.json" with { type: "json" };

/** Beside deno.json, so that the same lock file and package.json apply. */
const CONFIG = ".compile.json";
// With this feature deno compile follows no import(), and so embeds none of the commands.
const unstable = config.unstable.filter((feature) => feature !== "lazy-dynamic-imports");

const output = Deno.args.some((arg) => /^(-o|--output)/.test(arg)) ? [] : ["--output", "dist/toolcall-lab"];
const flags = [...permissionFlags(), "--config", CONFIG, "--frozen", "--exclude-unused-npm", ...output];
const args = ["compile", ...flags, ...Deno.args, "main.ts"];

await Deno.writeTextFile(CONFIG, JSON.stringify({ ...config, unstable }));
try {
  Deno.exitCode = (await new Deno.Command(Deno.execPath(), { args }).spawn().status).code;
} finally {
  await Deno.remove(CONFIG);
}
