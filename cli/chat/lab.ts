import { resolve } from "node:path";
import type { Command } from "commander";
import { UserError } from "../../base/errors.ts";
import type { TapeOptions } from "../../mock/chat/tape.ts";
import { createHandler, type LabHandler } from "../../app/lab.ts";
import { FRONT_SETTINGS, LAB_SETTINGS, mebibytes } from "../../app/settings.ts";
import { LogFile } from "../../trace/log-file.ts";
import { addSettingFlags, readSettings, warnOfIdleCompact } from "../settings-flags.ts";
import { warn } from "../target.ts";

export interface LabFlags {
  model?: string;
  tools?: string;
  corpus?: string;
  log?: string;
  compact?: boolean;
}

const LOG_SETTINGS = FRONT_SETTINGS.pick({
  log: true,
  compact: true,
  logMaxMb: true,
  logKeep: true,
  omitUserText: true,
});

/** A lab without a socket has no use for an address or a token, and the client writes the log. */
const INNER_SETTINGS = LAB_SETTINGS.omit({
  host: true,
  port: true,
  token: true,
  allowHost: true,
  log: true,
  compact: true,
  quiet: true,
});

export function addLabFlags(command: Command): void {
  addSettingFlags(command, LAB_SETTINGS.pick({ tools: true, corpus: true, log: true, compact: true }));
}

/** The in-process lab, where it has a part to play. The variables of `serve` apply to it. */
export async function openLab(flags: LabFlags, ownServer: boolean): Promise<LabHandler | undefined> {
  const { tools, corpus, model } = flags;
  if (ownServer && tools !== undefined) {
    throw new UserError(
      "--tools chooses the tools of the in-process lab, so it cannot go with another server.",
    );
  }
  if (model !== undefined && corpus !== undefined) {
    throw new UserError("--corpus is for the in-process mock model, so it cannot go with --model.");
  }
  if (ownServer && model !== undefined) return;
  return await createHandler(readSettings(INNER_SETTINGS, { tools, corpus }));
}

/** Where the client's rows go. */
export function openLog(flags: LabFlags): TapeOptions & Disposable & { path?: string } {
  const { log, compact, logMaxMb, logKeep, omitUserText } = readSettings(LOG_SETTINGS, {
    log: flags.log,
    compact: flags.compact,
  });
  warnOfIdleCompact(flags.compact, log);
  if (log === undefined) return { [Symbol.dispose]: () => {} };
  // The in-process lab, or one that runs as the stdio server, would write each exchange to this file again.
  for (const variable of ["MCP_TOOLCALL_LOG", "OPENAI_MOCK_LOG"]) {
    if (resolve(Deno.env.get(variable)?.trim() ?? "") === resolve(log)) Deno.env.delete(variable);
  }
  const file = new LogFile(log, { compact, maxBytes: logMaxMb && mebibytes(logMaxMb), keep: logKeep }, warn);
  return {
    path: log,
    sink: (line, row) => file.append(line, row),
    warn,
    omitUserText,
    [Symbol.dispose]: () => file.close(),
  };
}
