import { SpanKind } from "@opentelemetry/api";
import { ANTIPATTERNS, isAntipatternId } from "../catalog/antipatterns.ts";
import type { Diagnosed } from "../diagnoser.ts";
import { gistOf } from "../turns/gist.ts";
import { speechOf } from "../turns/steps.ts";
import { openingOf } from "../turns/turn.ts";
import { safeText } from "./content.ts";
import type { Operation } from "./operation.ts";

/** The turn as a whole, with its verdict. A detail, and a fix for this capture, may quote what was sent. */
export function turnOperation({ diagnosis, turn }: Diagnosed, parts: Operation[]): Operation {
  const { verdict, stage, antipattern_id: id, basis, warnings, calls, detail, fix } = diagnosis;
  const [first, last] = [turn.steps[0], turn.steps.at(-1)];
  const { start } = openingOf(turn);
  const messages = (role: string, text: string | undefined, more = {}): string | undefined =>
    text
      ? JSON.stringify([{ role, parts: [{ type: "text", content: safeText(text) }], ...more }])
      : undefined;
  return {
    // Without a model there is no sign of an agent.
    name: first ? "invoke_agent" : "turn",
    kind: SpanKind.INTERNAL,
    start,
    end: parts.reduce((latest, { end }) => end > latest ? end : latest, start),
    attributes: {
      "gen_ai.operation.name": first && "invoke_agent",
      "gen_ai.request.model": diagnosis.model ?? undefined,
      "error.type": id ?? undefined,
      "toolcall_lab.verdict": verdict,
      "toolcall_lab.stage": stage ?? undefined,
      "toolcall_lab.antipattern_id": id ?? undefined,
      "toolcall_lab.basis": basis ?? undefined,
      "toolcall_lab.fix": id && isAntipatternId(id) ? ANTIPATTERNS[id].fix : undefined,
      "toolcall_lab.warnings": warnings.length > 0
        ? [...new Set(warnings.map(({ antipattern_id }) => antipattern_id))]
        : undefined,
      "toolcall_lab.listed": diagnosis.listed ?? undefined,
      "toolcall_lab.offered": diagnosis.offered ?? undefined,
      "toolcall_lab.calls": calls.length,
      "toolcall_lab.scope": openingOf(turn).row.scope || undefined,
    },
    error: detail,
    content: () => ({
      "toolcall_lab.detail": safeText(detail),
      "toolcall_lab.fix": fix === null ? undefined : safeText(fix),
      "gen_ai.input.messages": messages("user", first && gistOf(first).prompt),
      "gen_ai.output.messages": last?.calls.length === 0
        ? messages("assistant", speechOf(last.exchange).text, { finish_reason: "stop" })
        : undefined,
    }),
    places: [],
  };
}
