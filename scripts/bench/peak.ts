import { fileURLToPath } from "node:url";

const CONFIG = fileURLToPath(new URL("../../deno.json", import.meta.url));
/** Runs a command as main.ts does, then reports the peak. On Linux `maxRSS` starts at the parent's, so is not used. */
const MEASURED = `
  import { run } from ${JSON.stringify(new URL("../../cli/program.ts", import.meta.url).href)};
  const code = await run(Deno.args);
  const kib = Deno.build.os === "linux"
    ? Number(/VmHWM:\\s*(\\d+)/.exec(Deno.readTextFileSync("/proc/self/status"))[1])
    : process.resourceUsage().maxRSS;
  console.error(JSON.stringify({ code, peak: kib * 1024 }));`;

/** The peak resident memory of a command, which has to end with the given exit code and number of lines. */
export async function peakOf(
  scratch: string,
  args: string[],
  expected: { code: number; lines: number },
): Promise<number> {
  const child = spawnMeasured(scratch, args);
  const stderr = new Response(child.stderr).text();
  let lines = 0;
  for await (const chunk of child.stdout) {
    for (let at = chunk.indexOf(0x0a); at !== -1; at = chunk.indexOf(0x0a, at + 1)) lines++;
  }
  await child.status;
  const report = (await stderr).trim();
  if (!report.startsWith(`{"code":${expected.code}`) || lines !== expected.lines) {
    throw new Error(`${args.join(" ")} printed ${lines} lines, not ${expected.lines}: ${report}`);
  }
  return JSON.parse(report).peak;
}

/** What a command prints, and its peak resident memory. */
export async function measured(scratch: string, args: string[]): Promise<{ stdout: string; peak: number }> {
  const output = await spawnMeasured(scratch, args).output();
  const [stdout, stderr] = [output.stdout, output.stderr].map((bytes) => new TextDecoder().decode(bytes));
  const report = /^\{"code":[01],"peak":(\d+)\}$/m.exec(stderr!);
  if (!report) throw new Error(`${args.join(" ")} failed: ${stderr}`);
  return { stdout: stdout!, peak: Number(report[1]) };
}

/** The peak resident memory of a running process. It needs Linux. */
export function peakOfProcess(pid: number): number {
  return Number(/VmHWM:\s*(\d+)/.exec(Deno.readTextFileSync(`/proc/${pid}/status`))![1]) * 1024;
}

function spawnMeasured(scratch: string, args: string[]): Deno.ChildProcess {
  const program = `${scratch}/measured.js`;
  Deno.writeTextFileSync(program, MEASURED);
  return new Deno.Command(Deno.execPath(), {
    args: ["run", "-A", "--config", CONFIG, program, ...args],
    stdout: "piped",
    stderr: "piped",
  }).spawn();
}
