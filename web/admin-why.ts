import { UserError } from "../base/errors.ts";
import { didYouMean, quote } from "../base/text.ts";
import { ANTIPATTERNS } from "../diagnosis/catalog/antipatterns.ts";
import { type Diagnosis, STAGES } from "../diagnosis/diagnosis.ts";
import { formatDiagnosis } from "../diagnosis/format.ts";
import { diagnoseEntries, numbered } from "../diagnosis/diagnoser.ts";
import type { Rows } from "../store/store.ts";
import { redactJson } from "../trace/redact.ts";
import type { Row } from "../trace/row.ts";

const PARAMETERS = ["chat", "expect_tool", "expect"];

/** What `why --json` prints for a scope. Rows are numbered as the lines of `/_lab/trace`. */
export async function whyResponse(rows: Rows, scope: string, query: URLSearchParams): Promise<Response> {
  const unknown = [...query.keys()].find((name) => !PARAMETERS.includes(name));
  if (unknown !== undefined) {
    throw new UserError(`There is no parameter ${quote(unknown)}. There are: ${PARAMETERS.join(", ")}.`);
  }
  async function* held(): AsyncGenerator<Row> {
    for await (const { line } of rows.read(scope)) yield JSON.parse(line);
  }
  const [chat, expectTool] = [query.get("chat"), query.get("expect_tool") ?? undefined];
  const turns: Diagnosis[] = [];
  for await (const { diagnosis } of diagnoseEntries(numbered(held()), { expectTool })) {
    if (chat === null || diagnosis.chat_id === chat) {
      turns.push(JSON.parse(redactJson(JSON.stringify(diagnosis))));
    }
  }
  const expected = query.get("expect");
  return Response.json({ turns, ...expected !== null && judge(turns, expected) }, {
    headers: { "x-lab-rows-dropped": String(await rows.dropped(scope)) },
  });
}

/** For the assertions of test runners, so that each says the same. */
function judge(turns: Diagnosis[], expected: string): { met: boolean; report: string } {
  const known = ["PASS", ...STAGES, ...Object.keys(ANTIPATTERNS)];
  if (!known.includes(expected)) {
    throw new UserError(
      `${quote(expected)} is not PASS, a stage or the id of an anti-pattern.${didYouMean(expected, known)}`,
    );
  }
  const met = expected === "PASS"
    ? turns.length > 0 && turns.every(({ verdict }) => verdict === "PASS")
    : turns.some(({ verdict, stage, antipattern_id: id }) =>
      verdict === "ANTIPATTERN" && [stage, id].includes(expected)
    );
  const wanted = expected === "PASS"
    ? "Expected every turn to pass."
    : `Expected a turn to break at ${expected}.`;
  const shown = turns.length > 0
    ? turns.map(formatDiagnosis)
    : ["There was no turn. Give the agent this scope's own URLs for the model and for MCP."];
  return { met, report: [...met ? [] : [wanted], ...shown].join("\n\n") };
}
