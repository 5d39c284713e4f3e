import { globSync } from "node:fs";
import { ROOT, tempDir } from "../support/process.ts";

/** Runs the official suite, whose dependencies stay in this folder. Returns its report and each scenario's checks. */
export async function runSuite(args, { allow, env }) {
  using dir = tempDir();
  const flags = [...allow, "--allow-env", "--allow-read", "--allow-sys", `--allow-write=${dir.path}`];
  const { code, stdout, stderr } = await new Deno.Command(Deno.execPath(), {
    args: ["run", "--frozen", ...flags, "conformance", ...args, "-o", dir.path],
    cwd: `${ROOT}tests/conformance`,
    env,
  }).output();
  const report = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes)).join("\n");
  const scenarios = globSync("**/checks.json", { cwd: dir.path }).map((path) => ({
    name: path.replace(/^server-|-\d{4}-\d\d-\d\dT.*$/g, ""),
    checks: JSON.parse(Deno.readTextFileSync(`${dir.path}/${path}`)),
  }));
  return { code, report, scenarios };
}
