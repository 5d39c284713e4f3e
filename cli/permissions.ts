import { UserError } from "../base/errors.ts";

type Permission = "env" | "net" | "read" | "write" | "sys" | "run";

/**
 * What each command may do. All read, since the source is loaded on demand. Readers of traces write temporary
 * files, and a client writes the token that it has refreshed. Only the user's program, a stdio server, a browser and Git are run.
 * `sys` is the user's id and name, which Postgres and
 * Playwright ask for, and the system's certificates.
 */
export const NEEDS = {
  serve: ["env", "net", "read", "write", "sys"],
  run: ["env", "net", "read", "write", "sys", "run"],
  drill: ["env", "net", "read", "write", "sys", "run"],
  tap: ["env", "net", "read", "write", "run"],
  why: ["env", "net", "read", "write", "run"],
  record: ["env", "net", "read", "write", "sys", "run"],
  diff: ["env", "net", "read", "write", "run"],
  list: ["env", "net", "read", "write", "run"],
  call: ["env", "net", "read", "write", "run"],
  doctor: ["env", "net", "read", "write", "run"],
  login: ["env", "net", "read", "write", "run"],
  logout: ["env", "net", "read", "write"],
  chat: ["env", "net", "read", "write", "sys", "run"],
  verify: ["env", "net", "read", "write"],
  config: ["env", "read"],
  search: ["env", "net", "read", "write", "run"],
  eval: ["env", "net", "read", "write", "run"],
  judge: ["env", "net", "read", "write"],
  report: ["env", "net", "read", "write", "run"],
  trace: ["env", "net", "read", "write"],
} as const satisfies Record<string, readonly Permission[]>;

export type CommandWord = keyof typeof NEEDS;

const ALL: Permission[] = ["env", "net", "read", "write", "sys", "run"];

/** Deno's flags for one command, or for a launcher that may be given any. */
export function permissionFlags(command?: CommandWord): string[] {
  return ["--no-prompt", ...(command ? NEEDS[command] : ALL).map((name) => `--allow-${name}`)];
}

/** Gives up, for good, what the launcher granted and this command does not need. */
export function keepOnlyNeeds(command: CommandWord): void {
  // Every command reads variables, so this is a bare `deno run`, which would ask about each in turn.
  if (!isGranted("env")) throw new UserError(askForPermissions(command));
  // No launcher grants ffi, so the user chose -A. Deno opens /dev and /proc only while all of that is kept.
  if (isGranted("ffi")) return;
  const needs: Permission[] = [...NEEDS[command]];
  // Deno's `node:https` asks for `sys` to load the extra certificates.
  if (needs.includes("net") && Deno.env.get("NODE_EXTRA_CA_CERTS")) needs.push("sys");
  for (const name of ALL) if (!needs.includes(name)) Deno.permissions.revokeSync({ name });
}

export function askForPermissions(word = "serve"): string {
  const command = Object.hasOwn(NEEDS, word) ? word as CommandWord : undefined;
  return `${command ?? "The lab"} needs permissions. After deno run, add: ${
    permissionFlags(command).join(" ")
  }`;
}

export function isGranted(name: Deno.PermissionName): boolean {
  return Deno.permissions.querySync({ name }).state === "granted";
}
