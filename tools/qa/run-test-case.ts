import * as z from "zod";
import { nearest, quote } from "../../base/text.ts";
import type { Tool } from "../../mcp/catalog.ts";
import { defineTool, READ_ONLY } from "../define-tool.ts";
import { CASES_FILE, type TestCase } from "./data.ts";

const RUN = z.object({
  case_id: z.string(),
  name: z.string(),
  status: z.enum(["pass", "fail"]),
  steps: z.array(z.object({
    step: z.int(),
    action: z.string(),
    expected: z.string(),
    actual: z.string(),
    passed: z.boolean(),
  })),
  log: z.string().describe("One line for each step."),
});

export function runTestCaseTool(cases: readonly TestCase[] | undefined): Tool {
  const example = cases?.[0] ? `, such as ${quote(cases[0].id)}` : "";
  return defineTool({
    name: "run_test_case",
    title: "Run a test case",
    description: "Run one test case, and get pass or fail with each step's expected and actual result. " +
      "The run is simulated from stored data.",
    annotations: READ_ONLY,
    input: { case_id: z.string().describe(`The id of the test case${example}.`) },
    output: RUN,
    run({ case_id }) {
      const found = findCase(cases, case_id);
      if (found === undefined) throw new Error(noSuchCase(cases, case_id));
      return runCase(found);
    },
  });
}

export function findCase(cases: readonly TestCase[] | undefined, id: string): TestCase | undefined {
  const wanted = id.trim();
  return cases?.find((testCase) => testCase.id === wanted);
}

/** No tool lists the cases, so this message is how a model learns their ids. */
export function noSuchCase(cases: readonly TestCase[] | undefined, id: string): string {
  if (cases === undefined) return `There are no test cases: the QA data folder has no ${CASES_FILE}.`;
  const closest = nearest(id, cases.map((testCase) => testCase.id), 10).map((other) => quote(other));
  const hint = closest.length > 0
    ? `The nearest ids are ${closest.join(", ")}.`
    : `${CASES_FILE} lists none.`;
  return `There is no test case ${quote(id)}. ${hint}`;
}

export function runCase(testCase: TestCase): z.output<typeof RUN> {
  const steps = testCase.steps.map(({ action, expected, simulated_actual: actual }, index) => (
    { step: index + 1, action, expected, actual, passed: expected === actual }
  ));
  const lines = steps.map(({ step, action, expected, actual, passed }) =>
    passed
      ? `PASS ${step}. ${action}`
      : `FAIL ${step}. ${action}: expected ${JSON.stringify(expected)}, got ${JSON.stringify(actual)}`
  );
  const status = steps.every((step) => step.passed) ? "pass" : "fail";
  return { case_id: testCase.id, name: testCase.name, status, steps, log: lines.join("\n") };
}
