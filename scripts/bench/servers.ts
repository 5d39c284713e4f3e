import { fileURLToPath } from "node:url";
import { readLines } from "../../base/lines.ts";
import { sleep } from "../../base/sleep.ts";
import { MAIN } from "../lab-command.ts";

export const PEERS = fileURLToPath(new URL("peers/", import.meta.url));

export interface Contender {
  name: string;
  runtime: "deno" | "node";
  /** The script and its arguments. The port follows them. */
  args: string[];
  stateless?: boolean;
  /** Pins the process, with all its threads, to this core. */
  core?: number;
}

export interface Figures {
  cpuUs: number;
  rss: number;
  heap: number;
}

export interface Running extends AsyncDisposable {
  port: number;
  pid: number;
  spawnedAt: number;
  figures(collect?: boolean): Promise<Figures>;
}

export function lab(name: string, flags: string[] = [], stateless = false): Contender {
  return { name, runtime: "deno", args: [MAIN, "serve", ...flags, "--port"], stateless };
}

export function peer(name: string, file: string, more: Partial<Contender> = {}): Contender {
  return { name, runtime: "deno", args: [`${PEERS}${file}.mjs`], ...more };
}

/** Starts a server in a fresh process, and waits for its port. */
export async function start({ name, runtime, args, core }: Contender, probed = true): Promise<Running> {
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  const { port } = listener.addr;
  listener.close();
  const probe = runtime === "deno" ? ["--v8-flags=--expose-gc", "--preload"] : ["--expose-gc", "--import"];
  const spawnedAt = performance.now();
  const [program, ...words] = [
    ...core === undefined ? [] : ["taskset", "--cpu-list", `${core}`],
    ...runtime === "deno" ? [Deno.execPath(), "run", "-A"] : ["node"],
    ...probed ? [...probe, `${PEERS}probe.mjs`] : [],
    ...args,
    `${port}`,
  ];
  const child = new Deno.Command(program!, {
    args: words,
    stdin: "null",
    stdout: "piped",
    stderr: "null",
  }).spawn();
  let exited = false;
  child.status.then(() => exited = true);
  while (!await isOpen(port)) {
    if (exited) throw new Error(`${name} did not start. Try: ${runtime} ${args.join(" ")} 8000`);
    await sleep(1);
  }
  const lines = readLines(child.stdout, 2 ** 20);
  return {
    port,
    pid: child.pid,
    spawnedAt,
    async figures(collect = false): Promise<Figures> {
      child.kill(collect ? "SIGHUP" : "SIGUSR2");
      for (let line = await lines.next(); !line.done; line = await lines.next()) {
        if (line.value?.startsWith("probe ")) return JSON.parse(line.value.slice("probe ".length));
      }
      throw new Error(`${name} exited.`);
    },
    async [Symbol.asyncDispose](): Promise<void> {
      if (!exited) child.kill("SIGKILL");
      await child.status;
    },
  };
}

function isOpen(port: number): Promise<boolean> {
  return Deno.connect({ hostname: "127.0.0.1", port }).then(
    (connection) => (connection.close(), true),
    () => false,
  );
}
