import { ROOT } from "./process.ts";

/** The official servers' dependencies stay in tests/real-servers. */
export function server(name, ...args) {
  const config = `${ROOT}tests/real-servers/deno.json`;
  const { imports } = JSON.parse(Deno.readTextFileSync(config));
  const allow = [
    "--allow-env",
    "--allow-read",
    "--allow-sys",
    ...args.map((path) => `--allow-write=${path}`),
  ];
  return [
    Deno.execPath(),
    "run",
    "--quiet",
    "--frozen",
    "--config",
    config,
    ...allow,
    imports[name],
    ...args,
  ];
}
