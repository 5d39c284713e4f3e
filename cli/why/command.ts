import { plural, printable } from "../../base/text.ts";
import { formatRetest } from "../../experiments/retest/format.ts";
import { type Diagnosed, diagnoseEntries } from "../../diagnosis/diagnoser.ts";
import { formatDiagnosis } from "../../diagnosis/format.ts";
import { readTraces } from "../../trace/read/read-trace.ts";
import { redactJson } from "../../trace/redact.ts";
import { UserError } from "../../base/errors.ts";
import type { Register } from "../command.ts";
import { printItems } from "../trace/output.ts";
import { addTraceSources, readTraceSources } from "../trace/sources.ts";
import { Gaps } from "./gaps.ts";
import { addRetestFlags, openRetester, type Retested, type RetestFlags } from "./retest.ts";

interface WhyFlags extends RetestFlags {
  chat?: string;
  expectTool?: string;
  json?: boolean;
  open?: boolean;
  strict?: boolean;
  token?: string;
}

export const register: Register = (command, finish) => {
  addRetestFlags(addTraceSources(command))
    .option("--chat <id>", "only the turns of this chat")
    .option("--expect-tool <name>", "count a turn that did not call this tool as broken")
    .option("--strict", "exit 1 also if a turn is inconclusive")
    .option("--open", "show the turns in a browser, until you stop it")
    .option("--json", "print one JSON document")
    .action(async (files: string[], flags: WhyFlags) => {
      const { sources, options } = readTraceSources(files, flags);
      if (flags.open && flags.retest) {
        throw new UserError("--retest prints its results, so it cannot go with --open.");
      }
      if (flags.open && flags.strict) {
        throw new UserError("--strict sets the exit code by the verdicts, so it cannot go with --open.");
      }
      const retester = openRetester(command, flags);
      if (flags.open) return await (await import("./open.ts")).openTraces({ sources, options }, flags);
      const counts = { PASS: 0, ANTIPATTERN: 0, INCONCLUSIVE: 0 };
      let others = 0;
      const gaps = new Gaps();
      async function* turns(): AsyncGenerator<Diagnosed> {
        for await (const diagnosed of diagnoseEntries(gaps.count(readTraces(sources, options)), flags)) {
          const { diagnosis } = diagnosed;
          if (flags.chat !== undefined && diagnosis.chat_id !== flags.chat) {
            others++;
            continue;
          }
          counts[diagnosis.verdict]++;
          gaps.add(diagnosis);
          yield diagnosed;
        }
        if (counts.PASS + counts.ANTIPATTERN + counts.INCONCLUSIVE === 0) throw nothingToJudge(flags, others);
      }
      const render = flags.json
        ? ({ diagnosis, retest }: Retested): string =>
          printable(redactJson(JSON.stringify({ ...diagnosis, retest })))
        : ({ diagnosis, retest }: Retested): string =>
          `${formatDiagnosis(diagnosis)}\n${retest ? formatRetest(retest) : ""}`;
      const total = await printItems(retester?.over(turns()) ?? turns(), render, {
        json: flags.json,
        key: "turns",
      });
      if (total > 1 && !flags.json) {
        const { PASS, ANTIPATTERN, INCONCLUSIVE } = counts;
        console.error(
          `${plural(total, "turn")}: ${PASS} passed, ${ANTIPATTERN} broke, ${INCONCLUSIVE} inconclusive.`,
        );
      }
      if (counts.INCONCLUSIVE === total && !flags.json) console.error(gaps.summary());
      retester?.checkAnswered();
      finish(counts.ANTIPATTERN > 0 || (flags.strict && counts.INCONCLUSIVE > 0) ? 1 : 0);
    });
};

function nothingToJudge({ chat }: WhyFlags, others: number): UserError {
  if (others > 0) {
    return new UserError(
      others === 1
        ? `The only turn does not have the chat id ${JSON.stringify(chat)}. Leave --chat out to see its id.`
        : `None of the ${others} turns has the chat id ${
          JSON.stringify(chat)
        }. Leave --chat out to see theirs.`,
    );
  }
  return new UserError(
    "There is no turn to diagnose: no handshake, tool call or request to a model was captured. " +
      "If the client did run, it did not come through the lab or the tap. Check its URLs, and that it allows their address.",
  );
}
