import type { Catalog, Prompt, Resource } from "../../mcp/catalog.ts";
import { invalidParams } from "../../mcp/jsonrpc.ts";
import { loadQaData, type TestCase } from "./data.ts";
import { generateTestDataTool } from "./generate-test-data.ts";
import { findCase, noSuchCase, runCase, runTestCaseTool } from "./run-test-case.ts";
import { searchBugDbTool } from "./search-bug-db.ts";

/** The QA tools over the samples, or over the files in a folder. Bad files are refused before anything is served. */
export async function qaCatalog(folder?: string): Promise<Catalog> {
  const { cases, bugs } = await loadQaData(folder);
  return {
    tools: [runTestCaseTool(cases), searchBugDbTool(bugs), generateTestDataTool()],
    resources: [TEST_PLAN],
    prompts: [triagePrompt(cases)],
  };
}

const TEST_PLAN_TEXT = `# Test plan: FEATURE

## Scope

What is tested, and what is left out on purpose.

## Risks

What would hurt most if it broke. List the known bugs (search_bug_db).

## Environment and data

The build and its settings. Give the entity, count and seed of any generated rows (generate_test_data).

## Test cases

| Id | Name | Risk covered | Result |
| -- | ---- | ------------ | ------ |
|    |      |              |        |

## Exit criteria

Which cases must pass, and which severities block a release.
`;

const TEST_PLAN: Resource = {
  definition: {
    uri: "test-plan-template://v1",
    name: "test_plan_template",
    title: "Test plan template",
    description: "An outline to fill in when planning the tests of a feature.",
    mimeType: "text/markdown",
  },
  read: () => ({ text: TEST_PLAN_TEXT }),
};

const TRIAGE_FAILED = `For each failed step:
1. Call search_bug_db with single words from the step, and look for a bug with the same symptom.
2. If there is one, give its id and status. One that is marked fixed means a regression.
3. If there is none, draft a report: title, steps to reproduce, expected, actual, and a severity \
(critical, high, medium or low) with its reason.`;

function triagePrompt(cases: readonly TestCase[] | undefined): Prompt {
  return {
    definition: {
      name: "triage_failure",
      title: "Triage a failure",
      description: "Decide whether a test case's failure is a known bug, a regression or new.",
      arguments: [{ name: "case_id", description: "The id of the test case.", required: true }],
    },
    completions: { case_id: cases?.map((testCase) => testCase.id) ?? [] },
    get({ case_id = "" }) {
      const found = findCase(cases, case_id);
      if (found === undefined) throw invalidParams(noSuchCase(cases, case_id));
      const { status, log } = runCase(found);
      const task = status === "fail"
        ? TRIAGE_FAILED
        : "Every step passed. Say that there is nothing to triage.";
      const text = `Triage this run of test case ${found.id} (${found.name}).\n\n${log}\n\n${task}`;
      return { messages: [{ role: "user", content: { type: "text", text } }] };
    },
  };
}
