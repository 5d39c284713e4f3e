import { Hono } from "hono";
import { html } from "hono/html";
import type { Rows } from "../../../store/store.ts";
import { diagnoseEntries } from "../../../trace/diagnosis/diagnoser.ts";
import type { TraceEntry } from "../../../trace/read/read-trace.ts";
import { type Html, labSite, pageResponse, type Site } from "../shell.ts";
import { VERDICT_STYLE, verdictCard } from "../verdict.ts";

type Env = { Bindings: { scope: string } };

export function tracePages(rows: Rows, siteOf: (scope: string) => Site = labSite): Hono<Env> {
  async function* entries(scope: string): AsyncGenerator<TraceEntry> {
    for await (const { line, position } of rows.read(scope)) {
      yield { row: JSON.parse(line), source: "rows", position };
    }
  }
  return new Hono<Env>().get("*", async ({ req, env }) => {
    const wanted = req.query("q");
    const cards: Html[] = [];
    for await (const { diagnosis } of diagnoseEntries(entries(env.scope))) {
      if (wanted && diagnosis.chat_id !== wanted) continue;
      cards.unshift(html`<div class="card">${verdictCard(diagnosis)}</div>`);
      cards.splice(50);
    }
    const body = html`<h1>Traces</h1>${cards}`;
    return await pageResponse(siteOf(env.scope), { title: "Traces", assets: [VERDICT_STYLE], body });
  });
}
