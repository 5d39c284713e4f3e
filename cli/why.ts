import { plural, printable } from "../base/text.ts";
import { diagnoseEntries } from "../trace/diagnosis/diagnoser.ts";
import type { Diagnosis } from "../trace/diagnosis/diagnosis.ts";
import { formatDiagnosis } from "../trace/diagnosis/format.ts";
import { readTraces } from "../trace/read/read-trace.ts";
import { redactJson } from "../trace/redact.ts";
import { UserError } from "../base/errors.ts";
import type { Register } from "./command.ts";
import { printItems } from "./trace-output.ts";
import { addTraceSources, readTraceSources } from "./trace-sources.ts";

interface WhyFlags {
  chat?: string;
  expectTool?: string;
  json?: boolean;
  token?: string;
}

export const register: Register = (command, finish) => {
  addTraceSources(command)
    .option("--chat <id>", "only the turns of this chat")
    .option("--expect-tool <name>", "count a turn that did not call this tool as broken")
    .option("--json", "print one JSON document")
    .action(async (files: string[], flags: WhyFlags) => {
      const { sources, options } = readTraceSources(files, flags);
      const counts = { PASS: 0, ANTIPATTERN: 0, INCONCLUSIVE: 0 };
      let others = 0;
      async function* turns(): AsyncGenerator<Diagnosis> {
        for await (const { diagnosis } of diagnoseEntries(readTraces(sources, options), flags)) {
          if (flags.chat !== undefined && diagnosis.chat_id !== flags.chat) {
            others++;
            continue;
          }
          counts[diagnosis.verdict]++;
          yield diagnosis;
        }
        if (counts.PASS + counts.ANTIPATTERN + counts.INCONCLUSIVE === 0) throw nothingToJudge(flags, others);
      }
      const render = flags.json
        ? (turn: Diagnosis): string => printable(redactJson(JSON.stringify(turn)))
        : (turn: Diagnosis): string => `${formatDiagnosis(turn)}\n`;
      const total = await printItems(turns(), render, { json: flags.json, key: "turns" });
      if (total > 1 && !flags.json) {
        const { PASS, ANTIPATTERN, INCONCLUSIVE } = counts;
        console.error(
          `${plural(total, "turn")}: ${PASS} passed, ${ANTIPATTERN} broke, ${INCONCLUSIVE} inconclusive.`,
        );
      }
      finish(counts.ANTIPATTERN > 0 ? 1 : 0);
    });
};

function nothingToJudge({ chat }: WhyFlags, others: number): UserError {
  if (others > 0) {
    return new UserError(
      `None of the ${plural(others, "turn")} has the chat id ${
        JSON.stringify(chat)
      }. Leave --chat out to see theirs.`,
    );
  }
  return new UserError(
    "There is no turn to diagnose: no handshake, tool call or request to a model was captured. " +
      "If the client did run, it did not come through the lab or the tap. Check its URLs, and that it allows their address.",
  );
}
