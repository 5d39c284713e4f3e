import { mintId } from "../../base/ids.ts";
import type { JsonObject } from "../../base/json.ts";
import { completionTokens, type Draft, type DraftCall, pieces } from "../draft.ts";
import type { Oddity } from "../round.ts";

interface CallDelta {
  index?: number;
  id?: string;
  type?: "function";
  function: { name?: string; arguments: string | JsonObject };
}

interface Envelope {
  model: string;
  promptTokens: number;
  /** How many choices. They are all the same. */
  n: number;
}

const DAMAGE: Partial<Record<Oddity, Partial<CallDelta>>> = {
  delta_without_index: { index: undefined },
  index_reused: { index: 0 },
};

export function completion(draft: Draft, envelope: Envelope): string {
  const calls = draft.calls.map(({ id, ...call }) => ({ id, type: "function", function: call }));
  const message = {
    role: "assistant",
    content: calls.length > 0 ? draft.text || null : draft.text,
    reasoning_content: draft.reasoning,
    refusal: null,
    tool_calls: calls.length > 0 ? calls : undefined,
  };
  return JSON.stringify({
    ...head("chat.completion", envelope),
    choices: choices(envelope, { message, finish_reason: draft.finish }),
    usage: usage(draft, envelope),
  });
}

export function completionEvents(
  draft: Draft,
  envelope: Envelope,
  withUsage: boolean,
): string[] {
  const damage = draft.oddity && DAMAGE[draft.oddity];
  const [opening, ...callDeltas] = draft.calls.flatMap(deltasOf).map((delta) => ({
    tool_calls: [{ ...delta, ...damage }],
  }));
  const said = [
    ...pieces(draft.reasoning ?? "").map((piece) => ({ reasoning_content: piece })),
    ...pieces(draft.text).map((content) => ({ content })),
  ];
  const deltas = opening && said.length === 0
    ? [{ role: "assistant", content: null, ...opening }, ...callDeltas]
    : [{ role: "assistant", content: "" }, ...said, ...(opening ? [opening] : []), ...callDeltas];
  const common = { ...head("chat.completion.chunk", envelope), usage: withUsage ? null : undefined };
  const steps = [...deltas.map((delta) => ({ delta, finish_reason: null })), {
    delta: {},
    finish_reason: draft.finish,
  }];
  const chunks: JsonObject[] = steps.flatMap((step) =>
    choices(envelope, step).map((choice) => ({ ...common, choices: [choice] }))
  );
  if (withUsage) chunks.push({ ...common, choices: [], usage: usage(draft, envelope) });
  return [...chunks.map((chunk) => JSON.stringify(chunk)), "[DONE]"].map((data) => `data: ${data}\n\n`);
}

function deltasOf({ id, name, arguments: sent }: DraftCall, index: number): CallDelta[] {
  if (typeof sent !== "string") return [{ index, id, type: "function", function: { name, arguments: sent } }];
  return [
    { index, id, type: "function", function: { name, arguments: "" } },
    ...pieces(sent).map((piece) => ({ index, function: { arguments: piece } })),
  ];
}

function head(object: string, { model }: Envelope): JsonObject {
  return { id: mintId("chatcmpl-"), object, created: Math.floor(Date.now() / 1000), model };
}

function choices({ n }: Envelope, choice: JsonObject): JsonObject[] {
  return Array.from({ length: n }, (_, index) => ({ index, ...choice, logprobs: null }));
}

function usage(draft: Draft, { promptTokens, n }: Envelope): JsonObject {
  const written = n * completionTokens(draft);
  return { prompt_tokens: promptTokens, completion_tokens: written, total_tokens: promptTokens + written };
}
