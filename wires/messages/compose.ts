import { mintId } from "../../base/ids.ts";
import { asObject } from "../../base/json.ts";
import { completionTokens, type Draft, limited, promptTokens } from "../draft.ts";
import type { Brain } from "../mock-api.ts";
import type { Oddity, Round } from "../round.ts";
import type { Outgoing } from "./render.ts";
import type { MessagesRequest, Typed } from "./request-schema.ts";
import { sign } from "./signature.ts";

const STOP_REASONS = { stop: "end_turn", tool_calls: "tool_use", length: "max_tokens" };

/** Asks the brain, and adds what the provider would: signed thinking, and its search for a deferred tool. */
export async function compose(
  request: MessagesRequest,
  round: Round,
  brain: Brain,
): Promise<[Outgoing, Oddity?]> {
  const { model, tools, tool_choice: choice } = request;
  const { quirk } = brain.find(model);
  const search = tools?.find(({ type }) => type.startsWith("tool_search_tool_"));
  const reachable = search ? round.tools.map((tool) => ({ ...tool, deferred: undefined })) : round.tools;
  const whole = await brain.reply({ ...round, tools: reachable }, {
    parallel: !choice?.disable_parallel_tool_use,
    json: round.structured ? { schema: round.answerSchema } : undefined,
    maxTokens: request.max_tokens,
  });
  // The reply has to name the sequence that ended it, so the cut is made here.
  const [stop] = (request.stop_sequences ?? []).filter((stop) => stop && whole.text.includes(stop))
    .sort((a, b) => whole.text.indexOf(a) - whole.text.indexOf(b));
  const draft = stop ? { ...limited(whole, [stop]), calls: [] } : whole;
  const found = round.tools.filter(({ name, deferred }) =>
    deferred && draft.calls.some((c) => c.name === name)
  );
  const hasText = draft.text || (quirk === "empty-text-block" && draft.calls.length > 0);
  const content = [
    ...thinkingOf(draft, request, quirk === "unsigned-thinking"),
    ...search && found.length > 0 ? searchFor(found.map(({ name }) => name), search) : [],
    ...hasText ? [{ type: "text", text: draft.text }] : [],
    ...draft.calls.map(({ id, name, arguments: input }) => (
      { type: "tool_use", id: id?.replace(/^call_/, "toolu_"), name, input }
    )),
  ];
  return [{
    id: mintId("msg_"),
    model,
    content,
    stop_reason: stop ? "stop_sequence" : STOP_REASONS[draft.finish],
    stop_sequence: stop ?? null,
    usage: { input_tokens: promptTokens(round), output_tokens: completionTokens(draft) },
  }, draft.oddity];
}

function thinkingOf({ reasoning, calls }: Draft, request: MessagesRequest, unsigned: boolean): Typed[] {
  const { type = "disabled", display } = asObject(request.thinking);
  if (type === "disabled" && !reasoning && !unsigned) return [];
  const plan = calls.length > 0 ? "A tool can answer this." : "I can answer this with what I have.";
  const thinking = display === "omitted" ? "" : reasoning ?? plan;
  return [{ type: "thinking", thinking, signature: unsigned ? "" : sign(thinking) }];
}

function searchFor(names: string[], { type, name }: Typed): Typed[] {
  const id = mintId("srvtoolu_");
  const input = type.includes("regex") ? { pattern: names.join("|") } : { query: names.join(" ") };
  const references = names.map((name) => ({ type: "tool_reference", tool_name: name }));
  const content = { type: "tool_search_tool_search_result", tool_references: references };
  return [{ type: "server_tool_use", id, name, input }, {
    type: "tool_search_tool_result",
    tool_use_id: id,
    content,
  }];
}
