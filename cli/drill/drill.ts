import { mkdirSync } from "node:fs";
import { resolve } from "node:path";
import { hideSecrets } from "../../base/credentials.ts";
import { reasonOf, UserError } from "../../base/errors.ts";
import { shellWord } from "../../base/split-words.ts";
import { printable } from "../../base/text.ts";
import { checkWritable, writeWhole } from "../../base/write-whole.ts";
import { checkCaseNames } from "../../experiments/drill/cases.ts";
import { compare, readBaseline } from "../../experiments/drill/gate.ts";
import { type DrillResult, resultOf } from "../../experiments/drill/result.ts";
import { gateLines, resultText } from "../../experiments/drill/text.ts";
import { checkFiles } from "../../experiments/results/files.ts";
import { secretsOfProgram } from "../../trace/known-secrets.ts";
import { type ExitCode, KNOWN_SECRETS } from "../command.ts";
import { writeStdout } from "../process.ts";
import { readNetwork } from "../run/network.ts";
import { commandName } from "../this-program.ts";
import { interruptibly } from "./interrupt.ts";
import { runCases, UnhealthyRun } from "./run-cases.ts";

export interface DrillFlags {
  mock?: string[] | true;
  config?: string;
  only?: string[];
  timeout: number;
  concurrency: number;
  traces?: string;
  json?: boolean;
  out?: string;
  baseline?: string;
}

export async function drill(words: string[], flags: DrillFlags): Promise<ExitCode> {
  const { config, timeout, concurrency, traces, out } = flags;
  const only = flags.only?.flatMap((names) => names.split(",")).map((name) => name.trim());
  checkCaseNames(only ?? []);
  const mocks = Array.isArray(flags.mock) ? flags.mock : [];
  const baseline = flags.baseline === undefined ? undefined : await readBaseline(flags.baseline);
  checkFiles({ out }, [...mocks, config, flags.baseline]);
  const env = Deno.env.toObject();
  KNOWN_SECRETS.push(...secretsOfProgram(env, words));
  const program = { words, env, network: readNetwork(env), mocks, config, limitMs: timeout * 1000 };
  const folder = traceFolder(traces);
  const shared = [...mocks.length > 0 ? ["--mock", ...mocks] : [], ...config ? ["--config", config] : []];
  const repeat = (name: string): string =>
    commandLine([...shared, "--timeout", String(timeout), "--only", name, "--", ...words]);

  const rows = await interruptibly((stop) =>
    runCases({ ...program, stop }, { folder, only, concurrency, repeat }).catch((error) => {
      if (traces === undefined && !(error instanceof UnhealthyRun)) {
        Deno.removeSync(folder, { recursive: true });
      }
      throw error;
    })
  );
  const result = resultOf(words, rows, baseline && compare(rows, baseline, only));
  const json = `${hideSecrets(JSON.stringify(result, null, 2), KNOWN_SECRETS)}\n`;
  writeStdout(printable(flags.json ? json : hideSecrets(resultText(result), KNOWN_SECRETS)));
  if (flags.json && result.gate) console.error("%s", printable(gateLines(result.gate).join("\n")));
  console.error("%s", printable(`Traces and output: ${folder}`));
  if (out !== undefined) await writeWhole(out, [json]);
  return exitCodeOf(result);
}

function commandLine(words: string[]): string {
  const quoted = words.map((word) => /^[\w./:@+-]+$/.test(word) ? word : shellWord(word));
  return `${commandName()} drill ${quoted.join(" ")}`;
}

function traceFolder(given?: string): string {
  if (given === undefined) return Deno.makeTempDirSync({ prefix: "toolcall-lab-drill-" });
  try {
    mkdirSync(given, { recursive: true });
    checkWritable(given);
    return resolve(given);
  } catch (error) {
    throw new UserError(`Cannot keep traces in ${given}: ${reasonOf(error)}. Give --traces a folder.`);
  }
}

function exitCodeOf({ rows, gate }: DrillResult): ExitCode {
  if (gate?.status === "unsettled") {
    throw new UserError(`This run cannot settle --baseline. ${gate.reasons[0]}`);
  }
  if (gate) return gate.status === "failed" ? 1 : 0;
  if (rows.every(({ outcome }) => outcome === "inconclusive")) {
    throw new UserError("No case could be judged.");
  }
  return rows.some(({ outcome }) => outcome === "hung" || outcome === "silent") ? 1 : 0;
}
