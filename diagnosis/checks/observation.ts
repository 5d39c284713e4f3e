import { asString } from "../../base/json.ts";
import { ANTIPATTERNS, isAntipatternId } from "../catalog/antipatterns.ts";
import type { Finding } from "../finding.ts";
import { coverage } from "../signs/coverage.ts";
import { speechOf } from "../turns/steps.ts";
import type { Step, Turn } from "../turns/turn.ts";

/** What only a browser can see. For the rest of an observation, the wires are better witnesses. */
export function checkObservation({ observation, steps }: Turn): Finding[] {
  const meta = observation?.row.meta;
  const id = meta?.antipattern_id;
  if (!isAntipatternId(id) || (steps.length > 0 && id.startsWith("MCP_"))) return [];
  const detail = asString(meta?.detail) ?? `${ANTIPATTERNS[id].meaning}.`;
  const places = [observation!.place];
  const expect = asString(meta?.expect);
  const cause = id === "UI_NO_RESULT" && expect ? causeInModel(steps, expect) : undefined;
  if (!cause) return [{ id, detail, places }];
  return [{
    id,
    detail: `${detail} ${cause.detail}`,
    fix: cause.fix,
    places: [steps.at(-1)!.exchange.place, ...places],
  }];
}

/** The page is not to blame for text that the model never wrote. */
function causeInModel(steps: Step[], expect: string): { detail: string; fix: string } | undefined {
  const last = steps.at(-1)?.exchange;
  if (!last?.round.reply || last.blind) return;
  const holds = (text: string): boolean => coverage(expect.toLowerCase(), text.toLowerCase()) === "whole";
  if (holds(speechOf(last).text)) return;
  return steps.some(({ calls }) => calls.length > 0)
    ? {
      detail: "Nor does the model's answer.",
      fix: "Read the model's last request and reply: the results lack that text, or the model left it out.",
    }
    : {
      detail: "Nor does the model's answer, and it called no tool.",
      fix: "Run why with --expect-tool NAME, to see where the tool went missing.",
    };
}
