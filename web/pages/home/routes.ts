import type { Context, Hono } from "hono";
import { html } from "hono/html";
import { HTTPException } from "hono/http-exception";
import { UserError } from "../../../base/errors.ts";
import { mintId } from "../../../base/ids.ts";
import { quote } from "../../../base/text.ts";
import { isSecure } from "../../door.ts";
import { script } from "../assets.ts";
import { composer, COMPOSER_ASSETS, demos } from "../chat/composer.ts";
import { readForm } from "../form.ts";
import { endpointOf, type Lab, type PageEnv, tracePath, type Visitor } from "../lab.ts";
import { baseOf, labSite, pageResponse } from "../shell.ts";
import { catalogSection } from "./catalog.ts";
import { connectSection } from "./connect.ts";
import { copyScript } from "./copy.js";
import { argumentsOf, fieldsOf } from "./fields.ts";
import { HOME_STYLE } from "./style.ts";
import type { Trial } from "./tool.ts";

const ASSETS = [...COMPOSER_ASSETS, HOME_STYLE, script("copy", copyScript)];

export function addHome(app: Hono<PageEnv>, lab: Lab): void {
  app.get("/", (c) => homePage(lab, c));
  app.post("/", async (c, next) => {
    const tool = c.req.query("tool");
    if (tool === undefined) return await next();
    return await homePage(lab, c, await tryTool(lab, c.env, tool, await readForm(c.req.raw)));
  });
}

function homePage(lab: Lab, { req, env: { scope } }: Context<PageEnv>, trial?: Trial): Promise<Response> {
  const base = baseOf(scope);
  const root = `${isSecure(req.raw) ? "https" : "http"}://${new URL(req.url).host}${base}`;
  const body = html`
    <section class="hero">
      <div class="stack">
        <h1>See why a tool was called, or was not</h1>
        <p class="muted">This lab mocks an MCP server and a model, traces both wires, and names the first of ten stages that broke.</p>
        ${demos(lab, `${base}/c`)}
      </div>
      ${composer(lab, `${base}/c`)}
    </section>
    ${connectSection(lab, root)}
    ${catalogSection(lab.server.served, base, req.query("q")?.trim().slice(0, 200) ?? "", trial)}
  `;
  return pageResponse(labSite(scope), { title: "Home", assets: ASSETS, body });
}

async function tryTool(lab: Lab, visitor: Visitor, tool: string, form: Map<string, string>): Promise<Trial> {
  const definition = lab.server.served.tools.get(tool)?.definition;
  if (!definition) {
    throw new HTTPException(404, {
      message: `There is no tool ${quote(tool)}. Home lists those served now.`,
    });
  }
  const { connect } = await import("../../../mcp/client/connect.ts");
  const { url, fetch } = endpointOf(lab, visitor, "/mcp");
  const chatId = mintId("chat_");
  let trace: string | undefined;
  try {
    const args = argumentsOf(fieldsOf(definition.inputSchema), form);
    trace = tracePath(visitor.scope, chatId);
    const connection = await connect({ url }, { fetch, headers: { "x-chat-id": chatId } });
    const outcome = await connection.callTool(tool, args, { chat_id: chatId, source: "direct" })
      .finally(() => connection.close());
    return { tool, form, trace, outcome };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { tool, form, trace, outcome: error.message };
  }
}
