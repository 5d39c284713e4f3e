import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { reasonOf } from "../../base/errors.ts";

const CACHE = fileURLToPath(new URL("../../.cache/interop", import.meta.url));

/** The `bin` folder of a virtual environment that holds one pinned package. It is built on first use. */
export async function environmentWith(requirement: string): Promise<string> {
  const folder = `${CACHE}/${requirement.replace("==", "-")}`;
  // Written last, so that an interrupted install is done again.
  const marker = `${folder}/installed`;
  if (!existsSync(marker)) {
    console.error(`Installing ${requirement} in ${folder}`);
    await run(["python3", "-m", "venv", "--clear", folder]);
    await run([`${folder}/bin/python`, "-m", "pip", "install", "--no-compile", requirement], {
      seconds: 600,
    });
    await Deno.writeTextFile(marker, "");
  }
  return `${folder}/bin`;
}

/** What a program printed. Any exit code but `code` throws, with all its output. */
export async function run(
  [program, ...args]: [string, ...string[]],
  { code = 0, seconds = 120 }: { code?: number; seconds?: number } = {},
): Promise<{ stdout: string; stderr: string }> {
  const env = { NO_COLOR: "1", COLUMNS: "1000", FASTMCP_CHECK_FOR_UPDATES: "off" };
  const signal = AbortSignal.timeout(seconds * 1000);
  let output: Deno.CommandOutput;
  try {
    output = await new Deno.Command(program, { args, env, signal, stdin: "null" }).output();
  } catch (error) {
    throw new Error(`Cannot run ${program}: ${reasonOf(error)}. This needs Python 3.10 or newer, with venv.`);
  }
  const stdout = new TextDecoder().decode(output.stdout);
  const stderr = new TextDecoder().decode(output.stderr);
  if (output.code === code && !signal.aborted) return { stdout, stderr };
  const fault = signal.aborted ? `took over ${seconds} s` : `exited ${output.code}, not ${code}`;
  throw new Error(`${[program, ...args].join(" ")} ${fault}:\n${stdout}${stderr}`);
}
