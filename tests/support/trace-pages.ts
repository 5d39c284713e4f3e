import assert from "node:assert/strict";
import { longRows } from "../../scripts/bench/long-session.ts";
import { MemoryRows } from "../../store/memory-rows.ts";
import { tracePages } from "../../web/pages/traces/routes.ts";

/** The pages over some rows, as a function from a path to its text. */
export function pagesOver(rows, host?) {
  const app = tracePages(rows, host);
  return async (path, status = 200, scope = "") => {
    const response = await app.fetch(new Request(`http://localhost${path}`), { scope });
    const text = await response.text();
    assert.equal(response.status, status, text);
    return text;
  };
}

export function stored(rows, store = new MemoryRows(2 ** 27), scope = "") {
  for (const row of rows) store.append(scope, JSON.stringify(row));
  return store;
}

export const linksIn = (page) =>
  [...page.matchAll(/href="([^"]*\/traces\/[\d-]+)"/g)].map(([, path]) => path);
export const verdictsIn = (page) => [...page.matchAll(/data-verdict="(\w+)"/g)].map(([, verdict]) => verdict);
export const outcome = ({ verdict, stage, antipattern_id }) => [verdict, stage, antipattern_id];
export const marksIn = (page) =>
  [...page.matchAll(/<mark>([^]*?)<\/mark>/g)].map(([, text]) => decoded(text));
export const decoded = (text) =>
  text.replace(
    /&(quot|#39|lt|gt|amp);/g,
    (_, name) => ({ quot: '"', "#39": "'", lt: "<", gt: ">", amp: "&" })[name],
  );

/** The rows of a long turn, in which the model never gets what the server said in the round `lost`. */
export async function longTurn({ lost, ...session }) {
  const rows = await longRows({ tools: 3, fileBytes: 200, ...session });
  const call = rows.find((row) => row.arguments?.path === `src/part-${lost}.ts`);
  call.result = "The only copy of the launch plan is in the blue folder, behind the boiler.";
  const result = { content: [{ type: "text", text: call.result }] };
  call.response.body = JSON.stringify({ ...JSON.parse(call.response.body), result });
  return rows;
}
