import * as z from "zod";
import { textResult, type Tool, type ToolDefinition } from "../../mcp/catalog.ts";
import { misfits } from "../../schema/validate.ts";
import type { BfclCase } from "../bfcl/case.ts";
import { scoreBfcl } from "../bfcl/score.ts";
import { isDict, kindOf, parseSpelt } from "../bfcl/values.ts";
import type { Evidence, Expectation } from "./evidence.ts";
import { type Case, type Contestant, type Experiment, PLAIN_CELL } from "./experiment.ts";
import { type Score, scoreWith, wrongChoice } from "./score.ts";

const ANSWERS = z.array(z.object({
  name: z.string(),
  parameters: z.record(z.string(), z.unknown()),
  accepted: z.record(z.string(), z.array(z.unknown())),
}));

/** What BFCL's rules need of a trial. Answers and arguments are text, since the rules tell `5` from `5.0`. */
export const BFCL_RECORD = z.object({
  wants: z.enum(["answers", "none", "any"]),
  answers: z.string().refine((text) => {
    try {
      return ANSWERS.safeParse(parseSpelt(text)).success;
    } catch {
      return false;
    }
  }, "expected BFCL's answers as JSON text"),
  written: z.array(z.object({ name: z.string(), arguments: z.unknown().optional() })),
});

/** One cell, in which each case has its own tools and the model's first reply is scored. */
export function bfclExperiment(cases: BfclCase[], model: Contestant, name: string): Experiment {
  const cells = [{ ...PLAIN_CELL, model, factors: { model: model.label } }];
  return { name, cells, cases: cases.map(caseOf), repeats: 1, seed: "1", identity: cases };
}

export async function scoreBfclTrial(
  evidence: Evidence,
  bfcl: z.output<typeof BFCL_RECORD>,
  expected: Expectation["expected"],
): Promise<Score> {
  const { wants, written } = bfcl;
  const { detail } = scoreBfcl({ wants, answers: parseSpelt(bfcl.answers) } as BfclCase, written);
  const choice = wants === "any" && written.length > 0
    ? undefined
    : wrongChoice(evidence.calls, expected, null);
  const stage = choice || written.length !== expected.length ? "choose" : "arguments";
  const fault = { stage, antipattern_id: choice?.antipattern_id ?? null, detail: detail! } as const;
  const scored = await scoreWith(detail === null ? undefined : fault, evidence, expected);
  return { ...scored, ...wants === "any" && { rightly_no_call: null }, bfcl };
}

function caseOf({ id, messages, tools, wants, expected, answers }: BfclCase): Case {
  return {
    id,
    prompt: messages.at(-1)!.content,
    history: messages.slice(0, -1),
    rounds: { usual: 1, most: 1 },
    tools: () => tools.map(checkingTool),
    score: (evidence, written) =>
      scoreBfclTrial(evidence, { wants, answers: spelt(answers), written }, expected),
  };
}

/** BFCL has no implementations, so a tool only checks its arguments. */
function checkingTool(definition: ToolDefinition): Tool {
  return {
    definition,
    async parse(args) {
      const problems = (await misfits(definition.inputSchema, args)).map(({ message }) => message);
      return problems.length > 0 ? { problems } : { value: args };
    },
    call: () => textResult("Done."),
  };
}

/** The inverse of `parseSpelt`. */
function spelt(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(spelt).join()}]`;
  if (isDict(value)) {
    return `{${Object.entries(value).map(([key, item]) => `${JSON.stringify(key)}:${spelt(item)}`).join()}}`;
  }
  const text = JSON.stringify(value);
  return kindOf(value) === "float" && /^-?\d+$/.test(text) ? `${text}.0` : text;
}
