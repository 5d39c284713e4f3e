import type { Command } from "commander";
import { UserError } from "../../base/errors.ts";
import { plural, quote } from "../../base/text.ts";
import type { Target } from "../../mcp/client/connection.ts";
import { OutFile } from "../../mock/server/record/out-file.ts";
import { recordRows } from "../../mock/server/record/recording.ts";
import { FRONT_SETTINGS } from "../../app/settings.ts";
import { readTraces } from "../../trace/read/read-trace.ts";
import type { Row } from "../../trace/row.ts";
import { collect, type ExitCode, type Register } from "../command.ts";
import { readConfigTarget } from "../config-target.ts";
import { addSettingFlags } from "../settings-flags.ts";
import { addConnectionFlags, readTarget, warn } from "../target.ts";
import { readTraceSources } from "../trace/sources.ts";
import { fromConfig } from "./config.ts";
import { deliver, fromServer, outFile, type RecordFlags } from "./save.ts";

const USAGE = `[options] URL --out FILE
       toolcall-lab record [options] --stdio --out FILE -- CMD…
       toolcall-lab record [options] CONFIG-FILE [--server NAME] --out FILE
       toolcall-lab record [options] TRACE… [--out FILE]
       toolcall-lab record [options] --both-wires --out FILE -- CMD…`;
const HELP = `
--header, --timeout and --revision are for reading the catalog. A client that passes through sends its own.`;
const SERVER_ADDRESS = /^(https?:|localhost\b(?![.-])|\d+(\.\d+){3}[:/])/i;
const LAB_TRACE = /\/_lab\/trace\/?(\?|$)/;

export const register: Register = (command, finish) => {
  command.usage(USAGE).argument("[words...]").addHelpText("after", HELP)
    .option("--out <file>", "the mock file to write, .yaml or .json (default: stdout, where that is free)")
    .option("--force", "replace that file if it exists")
    .option("--catalog-only", "save the tools, resources and prompts, and no calls")
    .option("--server <name>", "which server of a config file or a trace: its name, or in a trace its URL")
    .option("--stdio", "record the local MCP server whose command follows --")
    .option(
      "--both-wires",
      "keep the model's replies and every server, of a trace or of the agent whose command follows --",
    )
    .option("--config <file>", "for that agent: an MCP config file, as for run")
    .option("--model <url>", "for that agent: the model's base URL, as for run", collect)
    .option("--mcp <[name=]url>", "for that agent: an MCP server, as for run (repeatable)", collect);
  addSettingFlags(addConnectionFlags(command), FRONT_SETTINGS.omit({ omitUserText: true }));
  command.option("--json", "print one JSON document: the address when ready, else what was saved").action(
    async (words: string[], flags: RecordFlags) => {
      if (flags.bothWires) {
        return finish(await (await import("./both-wires.ts")).fromBothWires(command, words, flags));
      }
      const unused = ["config", "mcp", "model"].find((name) => flags[name] !== undefined);
      if (unused) {
        throw new UserError(`--${unused} is for record --both-wires -- CMD…. Add that, or leave it out.`);
      }
      const file = await readConfigTarget(command, { orOtherFiles: true });
      if (file) return finish(await fromConfig(file, flags));
      const target = liveTarget(command, words, flags);
      const out = outFile(flags, target);
      finish(await (target ? fromServer(target, out, flags) : fromTraces(words, out, flags)));
    },
  );
};

/** Undefined where the words are traces. */
function liveTarget(command: Command, words: string[], flags: RecordFlags): Target | undefined {
  if (words.length === 0 && !flags.stdio) {
    throw new UserError("Give what to record: a server's URL, its command after --, or a trace file.");
  }
  const { rawArgs } = command.parent as Command & { rawArgs: string[] };
  const isServer = (word: string): boolean => SERVER_ADDRESS.test(word) && !LAB_TRACE.test(word);
  if (!flags.stdio && !rawArgs.includes("--") && !words.some(isServer)) return undefined;
  const { target, rest } = readTarget(command);
  if (rest.length > 0) {
    throw new UserError(`Did not expect ${quote(rest[0])}. Give one URL, one command after --, or traces.`);
  }
  if (flags.server) {
    throw new UserError("--server chooses among the servers in a config file or a trace. Leave it out here.");
  }
  return target;
}

async function fromTraces(files: string[], out: OutFile | undefined, flags: RecordFlags): Promise<ExitCode> {
  const { sources, options } = readTraceSources(files, flags);
  for (const source of sources) out?.refuseToReplace(source);
  let leftOut = 0;
  async function* rows(): AsyncGenerator<Row> {
    for await (const { row } of readTraces(sources, options)) {
      if (row.wire === "model" && !["pending", "models"].includes(row.event)) leftOut++;
      yield row;
    }
    if (leftOut > 0) {
      warn(
        `Left out ${
          plural(leftOut, "request")
        } to a model. --both-wires keeps the model's replies too, and every server.`,
      );
    }
  }
  const { server, catalogOnly } = flags;
  deliver(await recordRows(rows(), { server, catalogOnly, warn }), out, flags.json);
  return 0;
}
