import { UserError } from "../../../base/errors.ts";
import { mintId } from "../../../base/ids.ts";
import { findSection } from "../../../base/markdown-sections.ts";
import { clip, plural, quote } from "../../../base/text.ts";
import { ChatClient } from "../../../mock/chat/client.ts";
import { openModel } from "../../../wires/client/model.ts";
import type { ChatCall, ChatTurn, Hop } from "../../../mock/chat/types.ts";
import type { ChatMessage } from "../../../wires/client/types.ts";
import { PAGE_ADVICE as advice } from "../advice.ts";
import { endpointOf, type Lab, type Visitor } from "../lab.ts";
import { watchRows } from "../own-rows.ts";
import { keepTurn, type KeptTurn, readHistory, type ShownHop } from "./history.ts";
import { quirkIn } from "./quirks.ts";

export interface Asked {
  chatId: string;
  prompt: string;
  model: string;
}

export interface Played {
  kept: KeptTurn;
  call?: ChatCall;
  /** The heading of the corpus that answered. */
  heading?: string;
}

const MAX_HOPS = 80;
const MAX_HOP_LENGTH = 600;
const MAX_TEXT_LENGTH = 32_000;
const MAX_CONTEXT_LENGTH = 128 * 1024;

/** Runs one turn of the reference client against the lab itself, and adds it to the chat. */
export async function playTurn(lab: Lab, visitor: Visitor, asked: Asked): Promise<Played> {
  const { chatId, prompt, model } = asked;
  const { turns = [] } = await readHistory(lab.store.state, visitor.scope, chatId) ?? {};
  const history = turns.flatMap((turn) => turn.messages);
  const messageId = mintId("msg_");
  const judge = watchRows(lab.store.rows, visitor.scope, messageId);
  const hops: ShownHop[] = [];
  const turn = await converse(lab, visitor, { ...asked, messageId }, history, hops);
  const { diagnosis, row } = await judge() ?? {};
  const call = turn?.calls[0];
  const { corpus } = lab.model;
  const byCorpus = corpus && turn && !call && diagnosis?.verdict !== "ANTIPATTERN";
  const heading = byCorpus ? findSection(corpus, prompt)?.heading : undefined;
  const messages = turn?.messages.slice(history.length) ?? [];
  const kept: KeptTurn = {
    prompt,
    model,
    answer: turn?.answer ? clip(turn.answer, MAX_TEXT_LENGTH) : null,
    case: byCorpus ? (heading ? "HEADING_HIT" : "HEADING_MISS") : caseOf(turn),
    hops: hops.slice(0, MAX_HOPS).map((hop) => ({ ...hop, text: clip(hop.text, MAX_HOP_LENGTH) })),
    // The page shows the calls as hops, and their arguments may be of any size.
    diagnosis: diagnosis && { ...diagnosis, calls: [] },
    row,
    messages: JSON.stringify(messages).length <= MAX_CONTEXT_LENGTH ? messages : [],
  };
  await keepTurn(lab.store.state, visitor.scope, chatId, kept);
  return { kept, call, heading };
}

/** Nothing, where the client got no list of tools. The last hop then says why. */
async function converse(
  lab: Lab,
  visitor: Visitor,
  { chatId, messageId, prompt, model: name }: Asked & { messageId: string },
  history: ChatMessage[],
  hops: ShownHop[],
): Promise<ChatTurn | undefined> {
  const { url, fetch } = endpointOf(lab, visitor, "/mcp", messageId);
  try {
    await using client = await ChatClient.connect({ url }, { fetch, chatId, advice });
    const listed = `${plural(client.tools.length, "tool")}, revision ${client.connection.revision}`;
    hops.push({ route: "server → client", text: listed });
    return await client.turn({
      prompt,
      history,
      model: await openModel({ ...endpointOf(lab, visitor, "/v1", messageId), name, advice }),
      advice,
      toolChoice: quirkIn(name)?.needs?.includes("forced tool_choice") ? "required" : undefined,
      onHop: (hop) => hops.push(shown(hop)),
    });
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    hops.push({ route: "client", text: error.message, failed: true });
  }
}

function shown(hop: Hop): ShownHop {
  switch (hop.hop) {
    case "offer":
      return {
        route: "client → model",
        text: `${plural(hop.messages, "message")}, ${plural(hop.tools, "tool")}`,
      };
    case "reply": {
      const what = hop.calls > 0 ? plural(hop.calls, "call") : hop.text.trim() ? "text, no call" : "nothing";
      return {
        route: "model → client",
        text: `${what}, finish_reason ${hop.finish ?? "missing"}`,
        ms: hop.ms,
      };
    }
    case "call":
      return { route: "client → server", text: `${hop.tool} ${quote(hop.arguments, MAX_HOP_LENGTH)}` };
    case "result": {
      const { tool, outcome, content = "" } = hop.call;
      if (outcome === "unusable") return { route: "client", text: `${tool} was not called`, failed: true };
      const text = outcome === "failed" ? `${tool} gave no result` : content;
      return { route: "server → client", text, failed: outcome !== "success", ms: hop.ms };
    }
    case "finding":
      return { route: "client", text: hop.finding.message, failed: true };
  }
}

function caseOf(turn: ChatTurn | undefined): string {
  const outcomes = turn?.calls.map(({ outcome }) => outcome);
  if (!turn || outcomes?.includes("failed")) return "MCP_UNREACHABLE";
  if (outcomes?.includes("error")) return "MCP_ERROR";
  const answered = turn.calls.filter(({ outcome }) => outcome === "success");
  if (answered.length === 0) return "NO_CALL";
  return answered.every(({ content }) => content === "[]") ? "MCP_EMPTY" : "MCP_SUCCESS";
}
