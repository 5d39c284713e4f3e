import { readLines } from "../../base/lines.ts";
import { reasonOf, UserError } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import { PASSED_SIGNALS } from "../tap/own-stdio.ts";
import type { Environment } from "./network.ts";

/** How long a signal waits for the witness to report it too. */
const WITNESS_MS = 150;
/** A launcher may pass on a signal that the whole group has had. */
const ECHO_MS = 400;

/**
 * Runs a program on this process's own terminal, and keeps the lab's messages back until it has ended.
 * `folder` is removed even if this process is killed.
 */
export async function runProgram(
  [name, ...args]: string[],
  env: Environment,
  folder: string,
): Promise<Deno.CommandStatus> {
  using stack = new DisposableStack();
  const seenByGroup = new Map<string, number>();
  let child: Deno.ChildProcess | undefined = undefined;
  let ended = false;
  for (const signal of PASSED_SIGNALS) {
    const pass = (): void => {
      const since = performance.now() - ECHO_MS;
      // On Windows, the console gives Ctrl-C to all of its processes.
      if (Deno.build.os === "windows") return;
      setTimeout(
        () => ended || (seenByGroup.get(signal) ?? -Infinity) > since || child?.kill(signal),
        WITNESS_MS,
      );
    };
    Deno.addSignalListener(signal, pass);
    stack.defer(() => Deno.removeSignalListener(signal, pass));
  }
  await startWitness(folder, (signal) => seenByGroup.set(signal, performance.now()));
  try {
    child = new Deno.Command(name!, { args, env, clearEnv: true }).spawn();
  } catch (error) {
    const cause = error instanceof Deno.errors.NotFound ? "there is no such command" : reasonOf(error);
    throw new UserError(`Cannot run ${quote(name)}: ${cause}.`);
  }
  const { error } = console;
  const held: unknown[][] = [];
  console.error = (...line): void => void held.push(line);
  const status = await child.status;
  ended = true;
  console.error = error;
  for (const line of held) console.error(...line);
  return status;
}

/**
 * The program shares this process group, so it gets Ctrl-C from the terminal, but not a signal that is sent to this
 * process alone. Deno does not say who sent a signal. A shell in the same group tells which ones went to the group.
 */
async function startWitness(folder: string, report: (signal: string) => void): Promise<void> {
  const traps = PASSED_SIGNALS.map((signal) => `trap 'more=1; echo ${signal}' ${signal.slice(3)}`).join("; ");
  const script =
    `${traps}; trap '' PIPE; echo; more=1; while [ "$more" ]; do more=; read _; done; rm -rf -- "$0"`;
  let witness: Deno.ChildProcess;
  try {
    witness = new Deno.Command("/bin/sh", {
      args: ["-c", script, folder],
      stdin: "piped",
      stdout: "piped",
      stderr: "null",
    }).spawn();
  } catch {
    // Without a shell, every signal is passed on.
    return;
  }
  const lines = readLines(witness.stdout, 100);
  await lines.next();
  (async () => {
    for await (const line of lines) report(String(line));
    await witness.stdin.close();
  })().catch(() => {});
}
