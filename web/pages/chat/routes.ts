import type { Context, Hono } from "hono";
import { UserError } from "../../../base/errors.ts";
import { mintId } from "../../../base/ids.ts";
import { quote } from "../../../base/text.ts";
import type { State } from "../../../store/store.ts";
import { DRAFT_QUERY, forgetDraft, readDraft } from "../drafts.ts";
import { readForm } from "../form.ts";
import type { Lab, PageEnv } from "../lab.ts";
import { runOnce, submissionId } from "../once.ts";
import { wantsPage } from "../../route.ts";
import { baseOf, labSite, pageResponse } from "../shell.ts";
import { MAX_PROMPT_LENGTH } from "./composer.ts";
import { beginChat, readHistory } from "./history.ts";
import type { Asked, Played } from "./turn.ts";
import { chatPage, type Unsent } from "./view.ts";

const NEW_CHAT = ["/c", "/c/new", "/login"];
const MAX_MODEL_LENGTH = 200;

export function addChat(app: Hono<PageEnv>, lab: Lab): void {
  const { state } = lab.store;

  async function play({ env }: Context<PageEnv>, asked: Asked): Promise<Asked & Played> {
    const { playTurn } = await import("./turn.ts");
    return { ...asked, ...await playTurn(lab, env, asked) };
  }

  app.on("GET", NEW_CHAT, async (c) => {
    const chatId = mintId("chat_");
    await beginChat(state, c.env.scope, chatId);
    return c.redirect(`${baseOf(c.env.scope)}/c/${chatId}${new URL(c.req.url).search}`);
  });
  app.get("/c/:chat", async ({ req, env: { scope } }) => {
    const chatId = checkChatId(req.param("chat"));
    const history = await readHistory(state, scope, chatId);
    const unsent = await unsentIn(req.query(), state);
    return await pageResponse(labSite(scope), chatPage(lab, scope, chatId, history, unsent));
  });
  app.on("POST", ["/", ...NEW_CHAT, "/c/:chat"], async (c) => {
    const { req, env: { scope } } = c;
    const form = await readForm(req.raw);
    const inPath = req.param("chat");
    if (!promptIn(form) && wantsPage(req.raw)) {
      const query = new URLSearchParams({ blank: form.get("model")?.slice(0, MAX_MODEL_LENGTH) ?? "" });
      return c.redirect(`${baseOf(scope)}/c${inPath ? `/${checkChatId(inPath)}` : ""}?${query}`, 303);
    }
    const id = submissionId(req.path, form);
    const asked = readAsked(form, inPath ?? (form.get("chat_id") || id), lab);
    await runOnce(state, scope, id, () => play(c, asked));
    await forgetDraft(state, req.query(DRAFT_QUERY));
    return c.redirect(`${baseOf(scope)}/c/${asked.chatId}#latest`, 303);
  });
  app.post("/api/*", async (c) => {
    const form = await readForm(c.req.raw);
    return Response.json(asJson(await play(c, readAsked(form, form.get("chat_id") || mintId("chat_"), lab))));
  });
}

/** `blank` holds the model that was picked for a message of spaces. */
async function unsentIn(
  query: Record<string, string | undefined>,
  state: State,
): Promise<Unsent | undefined> {
  if ("blank" in query) return { prompt: "", model: query.blank };
  const draft = await readDraft(state, query[DRAFT_QUERY]);
  const form = new Map(draft?.fields);
  return draft && { prompt: promptIn(form) ?? "", model: form.get("model"), draftId: draft.id };
}

function promptIn(form: Map<string, string>): string | undefined {
  return form.get("prompt")?.trim() || form.get("heading")?.trim();
}

function readAsked(form: Map<string, string>, chatId: string, lab: Lab): Asked {
  const prompt = promptIn(form);
  if (!prompt) throw new UserError('The message is empty. Type one, or send it as "prompt".');
  if (prompt.length > MAX_PROMPT_LENGTH) {
    throw new UserError(`The message is over the limit of ${MAX_PROMPT_LENGTH} characters. Shorten it.`);
  }
  const model = form.get("model") || lab.model.name;
  if (model.length > MAX_MODEL_LENGTH) throw new UserError(`There is no model ${quote(model)}.`);
  return { chatId: checkChatId(chatId), prompt, model };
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
