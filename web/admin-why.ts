import { UserError } from "../base/errors.ts";
import { quote } from "../base/text.ts";
import { diagnoseEntries, numbered } from "../diagnosis/diagnoser.ts";
import type { Rows } from "../store/store.ts";
import { redactJson } from "../trace/redact.ts";
import type { Row } from "../trace/row.ts";

const PARAMETERS = ["chat", "expect_tool"];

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
  const turns = [];
  for await (const { diagnosis } of diagnoseEntries(numbered(held()), { expectTool })) {
    if (chat === null || diagnosis.chat_id === chat) turns.push(redactJson(JSON.stringify(diagnosis)));
  }
  return new Response(`{"turns":[${turns.join(",")}]}`, {
    headers: { "content-type": "application/json", "x-lab-rows-dropped": String(await rows.dropped(scope)) },
  });
}
