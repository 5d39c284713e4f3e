import { isDeepStrictEqual } from "node:util";
import { oneLine } from "../../base/text.ts";
import { socketWireNamed, wireNamed } from "../../wires/wires.ts";
import type { ModelExchange } from "../turns/exchanges.ts";
import type { Step } from "../turns/turn.ts";
import { definitionsOf, inputOf, outputOf } from "./content.ts";
import { type Operation, requestOperation, transportError } from "./operation.ts";

/** The finishes that the conventions have other words for. */
const FINISH_REASONS: Record<string, string> = { tool_calls: "tool_call", filtered: "content_filter" };

/** An inference for each try of a step's request. The tools are spelled out only where they have changed. */
export function modelOperations(step: Step, before: Step | undefined): Operation[] {
  return [...step.tries, step.exchange].map((exchange) => {
    const { round, row } = exchange;
    const { model, reply } = round;
    const wire = wireNamed(round.wire);
    const operation = wire?.genAi?.operation ?? "chat";
    const finish = reply?.finish && (FINISH_REASONS[reply.finish] ?? reply.finish);
    const firstChunk = round.stream ? row.response?.chunks?.[0]?.[0] : undefined;
    return requestOperation(exchange, {
      name: oneLine(`${operation} ${model ?? ""}`.trim(), 200),
      attributes: {
        "gen_ai.operation.name": operation,
        "gen_ai.provider.name": exchange.unread
          ? "unknown"
          : wire?.genAi?.provider ?? (wire ?? socketWireNamed(round.wire))?.provider,
        "gen_ai.request.model": model,
        "gen_ai.request.stream": round.stream || undefined,
        "gen_ai.request.previous_response.id": round.continues,
        "gen_ai.output.type": round.structured ? "json" : undefined,
        "gen_ai.response.id": reply?.id,
        "gen_ai.response.finish_reasons": finish && [finish],
        "gen_ai.response.time_to_first_chunk": firstChunk === undefined ? undefined : firstChunk / 1000,
        "gen_ai.usage.input_tokens": reply?.usage?.input,
        "gen_ai.usage.output_tokens": reply?.usage?.output,
        "error.type": errorTypeOf(exchange),
      },
      error: reply?.error?.message ?? row.error,
      content: () => ({
        ...inputOf(round),
        "gen_ai.output.messages": reply && !reply.error ? outputOf(reply, finish ?? "error") : undefined,
        "gen_ai.tool.definitions": isDeepStrictEqual(step.tools, before?.tools ?? [])
          ? undefined
          : definitionsOf(step.tools),
      }),
    });
  });
}

function errorTypeOf(exchange: ModelExchange): string | undefined {
  const { round: { reply }, row, socket, pending } = exchange;
  if (reply?.error) return transportError(exchange) ?? reply.error.code ?? "_OTHER";
  // The outcome of a socket's row is that of all its rounds.
  if (socket || (row.outcome !== "error" && !pending)) return;
  return transportError(exchange) ?? "_OTHER";
}
