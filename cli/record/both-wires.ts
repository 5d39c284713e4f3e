import type { Command } from "commander";
import { UserError } from "../../base/errors.ts";
import { statOf } from "../../base/file-identity.ts";
import { shellWord } from "../../base/split-words.ts";
import { plural, printable, quote } from "../../base/text.ts";
import { type BothWires, recordBothWires } from "../../mock/server/record/both-wires.ts";
import type { OutFile } from "../../mock/server/record/out-file.ts";
import { renderMock } from "../../mock/server/record/render.ts";
import { readTraces, type TraceEntry } from "../../trace/read/read-trace.ts";
import type { Row } from "../../trace/row.ts";
import { type ExitCode, printJson } from "../command.ts";
import { exitAs, writeStdout } from "../process.ts";
import { warn } from "../target.ts";
import { commandName } from "../this-program.ts";
import { readTraceSources } from "../trace/sources.ts";
import { outFile, type RecordFlags, tellHidden } from "./save.ts";

/** The flags of `run`, which only a program's recording takes. */
const PROGRAM_FLAGS = ["config", "mcp", "model"];
const SHARED_FLAGS = ["bothWires", "out", "force", "json"];

/** `record --both-wires`, around a program or from traces. */
export async function fromBothWires(
  command: Command,
  words: string[],
  flags: RecordFlags,
): Promise<ExitCode> {
  const { rawArgs } = command.parent as Command & { rawArgs: string[] };
  const isLive = rawArgs.includes("--");
  const allowed = [...SHARED_FLAGS, ...isLive ? [...PROGRAM_FLAGS, "log"] : ["token"]];
  const other = command.options.find((option) =>
    command.getOptionValueSource(option.attributeName()) === "cli" &&
    !allowed.includes(option.attributeName())
  );
  if (other) {
    const what = isLive
      ? "a program's model and all its servers"
      : "the model and all the servers of a trace";
    throw new UserError(
      `${other.long} does not go with --both-wires, which here records ${what}. Leave one of them out.`,
    );
  }
  const out = outFile(flags);
  if (isLive) return await fromProgram(command, words, flags, out);
  if (words.length === 0) {
    throw new UserError("Give what to record: your agent's command after --, or a trace file.");
  }
  const server = words.find((word) => /^https?:.*\/(mcp|sse)\/?$/i.test(word));
  if (server) {
    throw new UserError(
      `${
        quote(server)
      } is a server, which never sees the model. Give your agent's command after --, or a trace file.`,
    );
  }
  if (words.length > 1 && /^\w[\w-]*$/.test(words[0]!) && !statOf(words[0]!)) {
    throw new UserError(
      `There is no trace ${quote(words[0])}. If that is your agent's command, put -- before it.`,
    );
  }
  const { sources, options } = readTraceSources(words, flags);
  for (const source of sources) out?.refuseToReplace(source);
  deliver(await recordBothWires(rowsIn(readTraces(sources, options)), { warn }), out, flags.json);
  return 0;
}

async function fromProgram(
  command: Command,
  words: string[],
  flags: RecordFlags,
  out?: OutFile,
): Promise<ExitCode> {
  const { checkUsage, runAndJudge } = await import("../run/command.ts");
  checkUsage(command, words, flags);
  if (!out) {
    throw new UserError("Give --out FILE to save the recording in, since stdout belongs to the program.");
  }
  if (typeof flags.log === "string") out.refuseToReplace(flags.log);
  const { status, broke, entries } = await runAndJudge(words, flags);
  try {
    const config = typeof flags.config === "string" ? ` --config ${shellWord(flags.config)}` : "";
    deliver(await recordBothWires(rowsIn(entries()), { warn }), out, flags.json, config);
  } catch (error) {
    // The program's own failure is the cause, and its exit code says so.
    if (status.success || !(error instanceof UserError)) throw error;
    warn(error.message);
  }
  if (!status.success) exitAs(status);
  return broke ? 1 : 0;
}

async function* rowsIn(entries: AsyncIterable<TraceEntry>): AsyncGenerator<Row> {
  for await (const { row } of entries) yield row;
}

function deliver(
  { document, counts, hidden }: BothWires,
  out: OutFile | undefined,
  json = false,
  flags = "",
): void {
  if (!out) writeStdout(renderMock(document, json ? "json" : "yaml"));
  else {
    out.save(document);
    if (json) printJson({ v: 1, out: out.path, ...counts });
    const { replies, servers, calls } = counts;
    console.error(printable(
      `Saved ${replies} ${replies === 1 ? "reply" : "replies"} of the model, ${
        plural(servers, "server")
      } and ` +
        `${
          plural(calls, "call")
        } in ${out.path}. Replay them with: ${commandName()} run --mock ${out.path}${flags} -- CMD…`,
    ));
  }
  tellHidden({ hidden });
}
