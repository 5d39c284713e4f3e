import { type Command, Option } from "commander";
import { dataFile, readDataFile } from "../../base/data-file.ts";
import { UserError } from "../../base/errors.ts";
import { oneLine, plural } from "../../base/text.ts";
import { type Backend, fixtureBackend, MOCK_BACKEND } from "../../experiments/judge/backend.ts";
import type { Judged } from "../../experiments/judge/judged.ts";
import { modelBackend } from "../../experiments/judge/model-backend.ts";
import { judgedOf, readRecorded } from "../../experiments/judge/replay.ts";
import { askAll } from "../../experiments/judge/run.ts";
import { readSet } from "../../experiments/judge/set.ts";
import { checkFiles } from "../../experiments/results/files.ts";
import example from "../../fixtures/judge/routing.json" with { type: "json" };
import { LAB_SETTINGS } from "../../app/settings.ts";
import { redacted } from "../../trace/redact.ts";
import { openLog } from "../chat/lab.ts";
import type { Register } from "../command.ts";
import { addReportFlags, type ReportFlags, writeReport } from "./report.ts";
import { addModelFlags, type ModelFlags, readKey, readModelFlags } from "../model-flags.ts";
import { addSettingFlags } from "../settings-flags.ts";
import { warn } from "../target.ts";

interface RunFlags extends ModelFlags, ReportFlags {
  fixtures?: string;
  typesafe?: string;
  log?: string;
}

export const register: Register = (command, finish) => {
  addRunFlags(command.command("run")).action(async (path: string | undefined, flags: RunFlags) => {
    finish(await writeReport(await run(path, flags), flags));
  });
  addReportFlags(command.command("replay"))
    .description("Score recorded answers offline")
    .argument("<path...>", "a log of judge run, a fixture of the Python lab, or a folder of them")
    .action(async (paths: string[], flags: ReportFlags) => {
      checkFiles({ html: flags.html }, paths);
      const answers = await readRecorded(paths, warn);
      const distinct = new Set(
        answers.map(({ backend, model, id, name }) => `${backend}/${model}/${id}/${name}`),
      );
      if (distinct.size < answers.length) {
        const repeats = plural(answers.length - distinct.size, "repeated question");
        warn(`With ${repeats}, the intervals are too narrow. Give each run a log of its own.`);
      }
      finish(await writeReport(answers, flags));
    });
};

function addRunFlags(command: Command): Command {
  command.description("Ask a back end a labelled set of questions (default: the lab's mock)")
    .argument("[set]", "labelled cases, in JSON or YAML (default: a small built-in example)")
    .addOption(
      new Option("--fixtures <file>", "take the answers from this file")
        .conflicts(["typesafe", "model", "api", "modelName", "apiKeyEnv"]),
    )
    .addOption(
      new Option("--typesafe <url>", "ask TypeSafe's API, or a lab, at this URL [key: TYPESAFE_API_KEY]")
        .conflicts(["model", "api"]),
    );
  addSettingFlags(addModelFlags(command), LAB_SETTINGS.pick({ log: true }));
  return addReportFlags(command);
}

async function run(path: string | undefined, flags: RunFlags): Promise<Judged[]> {
  const items = readSet(
    path === undefined ? dataFile(example, () => "the example") : await readDataFile(path),
  );
  const backend = await openBackend(flags);
  using log = openLog(flags);
  checkFiles({ log: log.path, html: flags.html }, [path, flags.fixtures]);
  if (backend === MOCK_BACKEND) {
    console.error("The mock answers at random. Choose a back end with --model, --typesafe or --fixtures.");
  }
  const answers: Judged[] = [];
  for await (const asked of askAll(items, backend)) {
    const omitted = log.omitUserText && { request: undefined, response: undefined, user_text_omitted: true };
    const { line, row } = redacted({ ...asked, ...omitted });
    log.sink?.(line, row);
    const count = answers.push(judgedOf(row, "the run"));
    if (asked.request) {
      console.error("%s", oneLine(`${count}/${items.length} ${row.case}/${row.name} ${row.outcome}`, 200));
    }
  }
  return answers;
}

async function openBackend(flags: RunFlags): Promise<Backend> {
  const { fixtures, typesafe: url, modelName: model, apiKeyEnv } = flags;
  if (fixtures !== undefined) return fixtureBackend(await readDataFile(fixtures));
  if (flags.model !== undefined) return await modelBackend(readModelFlags(flags));
  if (url !== undefined) {
    const { typeSafeBackend } = await import("../../experiments/judge/typesafe-backend.ts");
    const apiKey = apiKeyEnv ? readKey(apiKeyEnv) : Deno.env.get("TYPESAFE_API_KEY")?.trim() || undefined;
    return typeSafeBackend({ url, apiKey, model, timeoutMs: flags.timeout * 1000 });
  }
  if (flags.api !== undefined) throw new UserError("--api needs --model URL.");
  if ((model ?? apiKeyEnv) === undefined) return MOCK_BACKEND;
  throw new UserError(`${model ? "--model-name" : "--api-key-env"} needs --model URL or --typesafe URL.`);
}
