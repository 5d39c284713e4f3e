import { reasonOf, UserError } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import type { Ending } from "../../experiments/drill/run.ts";
import { within } from "../../mcp/client/link.ts";
import { signalGroup } from "../../mcp/client/process-group.ts";
import type { Environment } from "../run/network.ts";

/** How long a program has to end what it started outside its group. */
const GRACE_MS = 2000;
const MAX_KEPT_CHARACTERS = 2 ** 20;

/** Runs a program in a process group of its own, with no terminal, and ends the whole group when it is over. */
export async function runInGroup(
  [name, ...args]: string[],
  env: Environment,
  limitMs: number,
  stop: AbortSignal,
): Promise<Ending> {
  stop.throwIfAborted();
  const startedAt = Date.now();
  let child: Deno.ChildProcess;
  try {
    const streams = { stdin: "null", stdout: "piped", stderr: "piped" } as const;
    child = new Deno.Command(name!, { args, env, clearEnv: true, detached: true, ...streams }).spawn();
  } catch (error) {
    const cause = error instanceof Deno.errors.NotFound ? "there is no such command" : reasonOf(error);
    throw new UserError(`Cannot run ${quote(name)}: ${cause}.`);
  }
  const output = { stdout: "", stderr: "" };
  const reading = new AbortController();
  const read = Promise.allSettled((["stdout", "stderr"] as const).map((stream) => {
    const write = (text: string): void =>
      void (output[stream] = (output[stream] + text).slice(-MAX_KEPT_CHARACTERS));
    return child[stream].pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write }), reading);
  }));

  const cut = Promise.withResolvers<undefined>();
  const end = (): void => cut.resolve(undefined);
  const timer = setTimeout(end, limitMs);
  stop.addEventListener("abort", end);
  const status = await Promise.race([child.status, cut.promise]);
  clearTimeout(timer);
  stop.removeEventListener("abort", end);
  const endedAt = Date.now();

  // A filter such as `tee` may still be passing the last lines on.
  if (status) await within(GRACE_MS / 4, read);
  signalGroup(child, "SIGTERM");
  await within(GRACE_MS, Promise.all([child.status, read]));
  signalGroup(child, "SIGKILL");
  await child.status;
  // A process that has left the group may hold the pipes open.
  reading.abort();
  stop.throwIfAborted();
  return { code: status?.code ?? null, ...output, startedAt, endedAt };
}
