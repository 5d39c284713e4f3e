import type { Context, Hono } from "hono";
import { UserError } from "../../../base/errors.ts";
import { mintId } from "../../../base/ids.ts";
import { quote } from "../../../base/text.ts";
import { readForm } from "../form.ts";
import type { Lab, PageEnv } from "../lab.ts";
import { baseOf, labSite, pageResponse } from "../shell.ts";
import { MAX_PROMPT_LENGTH } from "./composer.ts";
import { readHistory } from "./history.ts";
import type { Asked, Played } from "./turn.ts";
import { chatPage } from "./view.ts";

const NEW_CHAT = ["/c", "/c/new", "/login"];
const MAX_MODEL_LENGTH = 200;

export function addChat(app: Hono<PageEnv>, lab: Lab): void {
  async function play({ req, env }: Context<PageEnv>): Promise<Asked & Played> {
    const asked = readAsked(await readForm(req.raw), req.param("chat"), lab);
    const { playTurn } = await import("./turn.ts");
    return { ...asked, ...await playTurn(lab, env, asked) };
  }

  app.on("GET", NEW_CHAT, (c) => c.redirect(`${baseOf(c.env.scope)}/c/${mintId("chat_")}`));
  app.get("/c/:chat", async ({ req, env: { scope } }) => {
    const chatId = checkChatId(req.param("chat"));
    const history = await readHistory(lab.store.state, scope, chatId);
    return await pageResponse(labSite(scope), chatPage(lab, scope, chatId, history));
  });
  app.on("POST", ["/", ...NEW_CHAT, "/c/:chat"], async (c) => {
    const { chatId } = await play(c);
    return c.redirect(`${baseOf(c.env.scope)}/c/${chatId}#latest`, 303);
  });
  app.post("/api/*", async (c) => Response.json(asJson(await play(c))));
}

function readAsked(form: Map<string, string>, inPath: string | undefined, lab: Lab): Asked {
  const prompt = form.get("prompt")?.trim() || form.get("heading")?.trim();
  if (!prompt) throw new UserError('The message is empty. Type one, or send it as "prompt".');
  if (prompt.length > MAX_PROMPT_LENGTH) {
    throw new UserError(`The message is over the limit of ${MAX_PROMPT_LENGTH} characters. Shorten it.`);
  }
  const model = form.get("model") || lab.model.name;
  if (model.length > MAX_MODEL_LENGTH) throw new UserError(`There is no model ${quote(model)}.`);
  return { chatId: checkChatId(inPath ?? (form.get("chat_id") || mintId("chat_"))), prompt, model };
}

/** It goes in a path and in a header as it is. */
function checkChatId(id: string): string {
  if (/^\w[\w.:@-]{0,199}$/.test(id) && id !== "new") return id;
  throw new UserError(`Cannot use the chat id ${quote(id)}. Use up to 200 letters, digits and _ . : @ -`);
}

/** The Python lab's turn, and the verdict. */
function asJson({ chatId, kept, call, heading }: Asked & Played): object {
  const { verdict = null, stage = null, antipattern_id = null } = kept.diagnosis ?? {};
  return {
    chat_id: chatId,
    call_id: call?.id ?? null,
    case: kept.case,
    user: kept.prompt,
    assistant: kept.answer,
    tool: call?.tool ?? null,
    arguments: call?.arguments ?? null,
    mcp_outcome: /^MCP_(.+)/.exec(kept.case)?.[1]?.toLowerCase() ?? null,
    heading: heading ?? null,
    notes: kept.diagnosis?.detail ?? null,
    verdict,
    stage,
    antipattern_id,
  };
}
