import { readLines } from "../../base/lines.ts";
import { labCommand, MAIN } from "../lab-command.ts";

/** Long enough for a machine that is busy with other work. */
export const HANG_MS = 120_000;
/** V8 maps this much for compiled code, in each thread. The limit counts it, though it is hardly touched. */
const CODE_RANGE_MIB = 512;

export interface Options {
  env?: Record<string, string>;
  /** The process may have so much private, writable memory (RLIMIT_DATA). */
  memoryMib?: number;
  /** A write fails where it would take a file past this size (RLIMIT_FSIZE). */
  fileBytes?: number;
  /** Deno opens a device only under -A. */
  devices?: boolean;
  /** Files for these two streams. */
  stdin?: string;
  stdout?: string;
}

export interface Ended {
  /** Above 128 where a signal ended it, as it does one that hung or ran out of memory. */
  code: number;
  stdout: string;
  stderr: string;
}

export interface Server extends AsyncDisposable {
  url: string;
  port: number;
  pid: number;
  stop(signal?: Deno.Signal): Promise<Ended>;
}

/** The developer's own settings and keys must not reach the processes under test. */
export function cleanEnv(): Record<string, string> {
  const kept = /^(PATH|HOME|TMPDIR|DENO_.*|XDG_CACHE_HOME|NPM_CONFIG_.*|SYSTEMROOT|LOCALAPPDATA)$/i;
  const entries = Object.entries(Deno.env.toObject()).filter(([name]) => kept.test(name));
  return { ...Object.fromEntries(entries), NO_COLOR: "1" };
}

function spawn(args: string[], options: Options): Deno.ChildProcess {
  const { env, memoryMib, fileBytes, devices, stdin, stdout } = options;
  const words = devices ? [Deno.execPath(), "run", "-A", MAIN, ...args] : labCommand(...args);
  if (memoryMib) {
    // A container's limit is known to V8, which then collects in time. This one is not.
    words.splice(2, 0, `--v8-flags=--max-old-space-size=${memoryMib * 0.75}`);
    const threads = args[0] === "tap" ? 2 : 1;
    words.unshift("prlimit", "--core=0", `--data=${(memoryMib + threads * CODE_RANGE_MIB) * 2 ** 20}`);
  }
  // With the signal ignored the write fails, as it does on a full disk.
  if (fileBytes) {
    words.unshift("sh", "-c", 'trap "" XFSZ; exec "$@"', "-", "prlimit", `--fsize=${fileBytes}:`);
  }
  if (stdout) words.unshift("sh", "-c", 'exec "$@" >"$0"', stdout);
  if (stdin) words.unshift("sh", "-c", 'exec "$@" <"$0"', stdin);
  return new Deno.Command(words[0]!, {
    args: words.slice(1),
    env: { ...cleanEnv(), ...env },
    clearEnv: true,
    stdin: "null",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
}

async function ended(
  child: Deno.ChildProcess,
  stdout: Promise<string>,
  stderr: Promise<string>,
): Promise<Ended> {
  const timer = setTimeout(() => child.kill("SIGKILL"), HANG_MS);
  const { code } = await child.status.finally(() => clearTimeout(timer));
  return { code, stdout: await stdout, stderr: await stderr };
}

/** Runs a command of the lab to its end. */
export function runLab(args: string[], options: Options = {}): Promise<Ended> {
  const child = spawn(args, options);
  return ended(child, new Response(child.stdout).text(), new Response(child.stderr).text());
}

/** Starts `serve`, `tap` or `record` on a free loopback port. */
export async function startServer(args: string[], options: Options = {}): Promise<Server> {
  const child = spawn([...args, "--port", "0", "--json"], options);
  const stderr = new Response(child.stderr).text();
  const lines = readLines(child.stdout, 2 ** 20);
  const first = await lines.next();
  if (first.done) throw new Error(`${args[0]} did not start: ${await stderr}`);
  const stdout = Array.fromAsync(lines).then((rest) => [first.value, ...rest].join("\n"));
  const { url } = JSON.parse(first.value!);
  let exited = false;
  child.status.then(() => exited = true);
  let stopping: Promise<Ended> | undefined;
  function stop(signal: Deno.Signal = "SIGTERM"): Promise<Ended> {
    if (!stopping && !exited) child.kill(signal);
    return stopping ??= ended(child, stdout, stderr);
  }
  const port = Number(new URL(url).port);
  return { url, port, pid: child.pid, stop, [Symbol.asyncDispose]: async () => void await stop("SIGKILL") };
}

/** The most resident memory that a process has had. */
export function peakBytes({ pid }: Server): number {
  return Number(/VmHWM:\s*(\d+)/.exec(Deno.readTextFileSync(`/proc/${pid}/status`))?.[1]) * 1024;
}

export function openFiles({ pid }: Server): number {
  return [...Deno.readDirSync(`/proc/${pid}/fd`)].length;
}
