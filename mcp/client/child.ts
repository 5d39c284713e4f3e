import { reasonOf } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import { ConnectionError } from "./errors.ts";
import { within } from "./link.ts";
import { GROUPED, signalGroup } from "./process-group.ts";

/** How long a server gets after each of: the end of its input, SIGTERM. */
const GRACE_MS = 700;

export interface Program {
  command: readonly string[];
  /** Added to this process's own variables. */
  env?: Record<string, string>;
  cwd?: string;
  /** What messages call it, in place of a command that may hold a key. */
  name?: string;
}

/** Starts a server in a process group of its own, so that what a launcher such as npx starts can be ended too. */
export function spawn(
  [program = "", ...args]: readonly string[],
  { env, cwd }: Pick<Program, "env" | "cwd"> = {},
): Deno.ChildProcess {
  try {
    return new Deno.Command(program, {
      args,
      env,
      cwd,
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
      detached: GROUPED,
    })
      .spawn();
  } catch (error) {
    throw new ConnectionError("unreachable", `Cannot start ${quote(program)}: ${whyNot(program, error)}`);
  }
}

/** Escalates until the child has exited. Its input has to be closed first. */
export async function stop(child: Deno.ChildProcess): Promise<void> {
  for (const signal of ["SIGTERM", "SIGKILL"] as const) {
    if (await within(GRACE_MS, child.status)) return;
    signalGroup(child, signal);
  }
  await child.status;
}

function whyNot(program: string, error: unknown): string {
  if (error instanceof Deno.errors.PermissionDenied) {
    return "permission denied. Make it executable, or put its interpreter (python, node) first.";
  }
  if (!(error instanceof Deno.errors.NotFound)) return `${reasonOf(error)}.`;
  if (/^\w+=/.test(program)) return "command not found. No shell runs it, so put `env` before a variable.";
  if (/\s/.test(program)) {
    return "command not found. After --, give the program and its arguments as separate words.";
  }
  return "command not found. Check its spelling and PATH. A script needs its interpreter (python, node) first, " +
    "and a URL starts with http:// or https://.";
}
