import type { Context, Hono } from "hono";
import { html } from "hono/html";
import { HTTPException } from "hono/http-exception";
import { quote } from "../../../base/text.ts";
import { script } from "../assets.ts";
import { composer, COMPOSER_ASSETS, demos } from "../chat/composer.ts";
import { DRAFT_QUERY, forgetDraft, readDraft } from "../drafts.ts";
import { readForm } from "../form.ts";
import { type Lab, type PageEnv, trialPath } from "../lab.ts";
import { ONCE_KEY, runOnce, submissionId } from "../once.ts";
import { baseOf, labSite, pageResponse } from "../shell.ts";
import { catalogSection } from "./catalog.ts";
import { connectSection } from "./connect.ts";
import { copyScript } from "./copy.js";
import { jobsSection } from "./jobs.ts";
import { HOME_STYLE } from "./style.ts";
import { keepTrial, readTrial, type Trial, tryTool } from "./trial.ts";

const ASSETS = [...COMPOSER_ASSETS, HOME_STYLE, script("copy", copyScript)];

export function addHome(app: Hono<PageEnv>, lab: Lab): void {
  const { state } = lab.store;
  app.get("/", async (c) => {
    const { call, tool, [DRAFT_QUERY]: draftId } = c.req.query();
    if (call) return await homePage(lab, c, await readTrial(state, c.env.scope, call));
    const draft = await readDraft(state, draftId);
    return await homePage(lab, c, draft && tool !== undefined ? { tool, fields: draft.fields } : undefined);
  });
  app.post("/", async (c, next) => {
    const { tool, q, [DRAFT_QUERY]: draftId } = c.req.query();
    if (tool === undefined) return await next();
    const form = await readForm(c.req.raw);
    const definition = lab.server.served.tools.get(tool)?.definition;
    if (!definition) {
      const message = `There is no tool ${quote(tool)}. Home lists those served now.`;
      throw new HTTPException(404, { message });
    }
    const { scope } = c.env;
    const id = submissionId(tool, form);
    const call = (): Promise<Trial> => tryTool(lab, c.env, definition, form, id);
    // A program that posts the fields by itself may not follow a redirect.
    if (!form.has(ONCE_KEY)) return await homePage(lab, c, await call());
    await runOnce(state, scope, id, async () => keepTrial(state, scope, id, await call()));
    await forgetDraft(state, draftId);
    return c.redirect(trialPath(scope, id, q), 303);
  });
}

function homePage(lab: Lab, { req, env }: Context<PageEnv>, trial?: Trial): Promise<Response> {
  const base = baseOf(env.scope);
  const { served } = lab.server;
  const lost = trial
    ? !served.tools.has(trial.tool) && `The lab has stopped serving the tool ${quote(trial.tool)}.`
    : req.query("call") &&
      "The result of this call is gone. A result is kept for an hour, or until a reset or a restart.";
  const query = req.query("q")?.trim().slice(0, 200) ?? "";
  const body = html`
    ${lost && html`<p class="notice warn" id="result">${lost}</p>`}
    <section class="hero">
      <div class="stack">
        <h1>See why a tool was called, or was not</h1>
        <p class="muted">This lab mocks an MCP server and a model, traces both wires, and names the first of ten stages that broke.</p>
        ${demos(lab, `${base}/c`)}
      </div>
      ${composer(lab, `${base}/c`)}
    </section>
    ${jobsSection()}
    ${connectSection(lab, env.origin + base)}
    ${catalogSection(served, base, query, trial, req.query(DRAFT_QUERY))}
  `;
  return pageResponse(labSite(env.scope), { title: "Home", assets: ASSETS, body });
}
