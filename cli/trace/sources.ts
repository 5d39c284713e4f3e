import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Command } from "commander";
import { UserError } from "../../base/errors.ts";
import { warn } from "../target.ts";
import { variableInUse } from "../variables.ts";

export interface TraceSources {
  sources: string[];
  options: { token?: string; warn: (message: string) => void };
}

const LOG_VARIABLES = ["MCP_TOOLCALL_LOG", "OPENAI_MOCK_LOG"];

/** Gives a command that reads traces its last argument, and `--token`. */
export function addTraceSources(command: Command): Command {
  return command
    .argument(
      "[file...]",
      `a trace or HAR file, - for stdin, or a lab's URL (default: ${LOG_VARIABLES.join(", ")})`,
    )
    .option("--token <token>", "the token of a running lab [LAB_TOKEN]");
}

export function readTraceSources(files: string[], flags: { token?: string }): TraceSources {
  const named = files.length > 0 ? files : logsInEnvironment();
  const byPlace = new Map(named.map((source) => [resolve(source), source]));
  const token = flags.token ?? Deno.env.get("LAB_TOKEN")?.trim();
  return { sources: [...byPlace.values()], options: { token, warn } };
}

/** One of the two may not have been written yet. */
function logsInEnvironment(): string[] {
  const paths = ["log", "modelLog"].flatMap((key) => {
    const variable = variableInUse(key);
    return variable ? Deno.env.get(variable)!.trim() : [];
  });
  if (paths.length === 0) {
    throw new UserError(
      `There is no trace to read. Give a file, - for stdin or a lab's URL, or set ${
        LOG_VARIABLES.join(" or ")
      }.`,
    );
  }
  const present = paths.filter((path) => existsSync(path));
  if (present.length === 0) return paths;
  for (const path of paths) if (!present.includes(path)) warn(`Skipped ${path}: there is no such file.`);
  return present;
}
