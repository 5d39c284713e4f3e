import { fileURLToPath } from "node:url";
import { labCommand } from "../lab-command.ts";
import { interleaved, median, type Section } from "./report.ts";

const ROOT = fileURLToPath(new URL("../../", import.meta.url));
const ROUNDS = 21;
const REQUEST = '{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}\n';
const REPLY = '{"jsonrpc":"2.0","id":1,"result":{}}';
/** It starts in a millisecond, and says so by a signal, which does not pass through the tap. */
const SERVER = ["sh", "-c", `kill -USR2 ${Deno.pid}; read line; echo '${REPLY}'; read line; exit 0`];

interface Sample {
  started: number;
  answered: number;
  cpu: number;
}

/** How long `tap --stdio` keeps a server from starting and from answering, against a Deno that only prints. */
export async function stdioStart(scratch: string): Promise<Section> {
  const bundling = new Deno.Command(Deno.execPath(), { args: ["task", "--quiet", "bundle"], cwd: ROOT });
  if (!(await bundling.spawn().status).success) throw new Error("The bundle could not be made.");
  await Deno.writeTextFile(
    `${scratch}/bare.js`,
    `console.log('${REPLY}'); await Deno.stdin.read(new Uint8Array(1));`,
  );
  const tap = ["tap", "--stdio", "--log", `${scratch}/stdio.jsonl`, "--", ...SERVER];
  const contenders = Object.entries({
    "bare Deno": [Deno.execPath(), "run", "--no-config", `${scratch}/bare.js`],
    "tap, from source": labCommand(...tap),
    "tap, from the bundle": [`${ROOT}dist/toolcall-lab.js`, ...tap],
  });
  const samples = await interleaved(contenders, ROUNDS, ([, command]) => measure(command));
  const figure = (i: number, key: keyof Sample): number => median(samples[i]!.map((sample) => sample[key]));
  const ratio = (i: number, key: keyof Sample): number =>
    figure(i, key) / figure(0, key === "cpu" ? key : "answered");
  const cell = (i: number, key: keyof Sample): string =>
    Number.isNaN(figure(i, key)) ? "" : `${Math.round(figure(i, key))} (${ratio(i, key).toFixed(1)})`;
  return {
    table: contenders.map(([name], i) => ({
      "ms (bare starts)": name,
      "server starts": cell(i, "started"),
      "first answer": cell(i, "answered"),
      "CPU until then": cell(i, "cpu"),
    })),
    targets: [1, 2].map((i) => [
      `${contenders[i]![0]}: the server starts within three bare starts`,
      ratio(i, "started") <= 3,
    ]),
  };
}

async function measure([program, ...args]: string[]): Promise<Sample> {
  let started = NaN;
  const onStart = (): void => void (started = performance.now() - began);
  Deno.addSignalListener("SIGUSR2", onStart);
  const began = performance.now();
  const child = new Deno.Command(program!, { args, stdin: "piped", stdout: "piped", stderr: "null" }).spawn();
  const isTap = args.includes("tap");
  const input = child.stdin.getWriter();
  if (isTap) await input.write(new TextEncoder().encode(REQUEST));
  const { value } = await child.stdout.getReader().read();
  const [answered, cpu] = [performance.now() - began, cpuMs(child.pid)];
  await input.close();
  const { success } = await child.status;
  Deno.removeSignalListener("SIGUSR2", onStart);
  if (!success || new TextDecoder().decode(value).trim() !== REPLY || isTap && Number.isNaN(started)) {
    throw new Error(`No right answer from: ${program} ${args.join(" ")}`);
  }
  return { started, answered, cpu };
}

/** Of all threads. A busy machine changes this far less than it changes the time on the clock. */
function cpuMs(pid: number): number {
  if (Deno.build.os !== "linux") return NaN;
  const nanoseconds = [...Deno.readDirSync(`/proc/${pid}/task`)]
    .map(({ name }) => parseInt(Deno.readTextFileSync(`/proc/${pid}/task/${name}/schedstat`)));
  return nanoseconds.reduce((sum, each) => sum + each) / 1e6;
}
