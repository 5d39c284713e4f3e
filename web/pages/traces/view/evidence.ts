import { type AntipatternId, ANTIPATTERNS } from "../../../../diagnosis/catalog/antipatterns.ts";
import type { Diagnosed } from "../../../../diagnosis/diagnoser.ts";
import type { Finding } from "../../../../diagnosis/finding.ts";
import type { ModelExchange } from "../../../../diagnosis/turns/exchanges.ts";
import type { Turn } from "../../../../diagnosis/turns/turn.ts";
import type { Row } from "../../../../trace/row.ts";
import type { ToolCall } from "../../../../wires/round.ts";
import { all, blamedTool, either, failure, firstLine, type Locator, namedByError } from "./locators.ts";
import { MARKS, STAGE_MARKS } from "./mark-table.ts";
import { type ShownMessage, type Span, spansOf } from "./members.ts";
import { holding, type ReplyPart } from "./reply-marks.ts";

/** What to mark in one message of a row that a finding names. */
export interface Clue {
  tone: "bad" | "warn";
  id: AntipatternId;
  side: "request" | "reply";
  locate: (message: ShownMessage) => Span[];
  /** For a joined stream: the round to show, and what to mark in it. */
  round?: ModelExchange["round"];
  parts: ReplyPart[];
  call?: ToolCall;
}

/** The cause comes first, and then the warnings. */
export function cluesIn({ diagnosis, turn, findings }: Diagnosed, row: Row, position: number): Clue[] {
  const cause = findings.find(({ coped }) => !coped);
  const warnings = diagnosis.warnings.map(({ antipattern_id, detail }) =>
    findings.findLast((one) => one.coped && one.id === antipattern_id && one.detail === detail)
  );
  return [cause, ...warnings].flatMap((finding) =>
    finding?.places.some((place) => place.position === position)
      ? cluesOf(finding, row, exchangeAt(position, turn, finding))
      : []
  );
}

function cluesOf(finding: Finding, row: Row, exchange: ModelExchange | undefined): Clue[] {
  const { id, call, coped } = finding;
  const marks = MARKS[id] ?? STAGE_MARKS[ANTIPATTERNS[id].stage];
  const isModel = row.wire === "model";
  const failed = exchange
    ? exchange.round.reply?.error !== undefined || !exchange.round.reply
    : row.outcome === "error";
  const parts = isModel ? marks.parts ?? [] : [];
  const inParts = parts.map((part): Locator => ({ members }) => spansOf(holding(part, members, call)));
  const [request, reply] = isModel
    ? [marks.modelRequest, marks.modelReply]
    : [marks.mcpRequest, marks.mcpReply];
  // Where the evidence is something missing, the first line stands for the message. A socket has none to give.
  const orLine = (locator: Locator): Locator => row.frames ? locator : either(locator, firstLine);
  const inReply = [...inParts, ...reply ? [reply] : [], ...failed ? [failure] : []];
  const isUnexplained = Object.keys(marks).length === 0 || row.wire === undefined;
  const locators = {
    request: request ? orLine(request) : isModel && failed ? either(namedByError, blamedTool) : undefined,
    reply: inReply.length > 0 || isUnexplained ? orLine(all(...inReply)) : undefined,
  };
  // A sound request is not shown as at fault for its reply, nor the other way round.
  const sides = (["request", "reply"] as const).filter((side) => locators[side]);
  return (sides.length > 0 ? sides : ["reply" as const]).map((side) => ({
    tone: coped ? "warn" : "bad",
    id,
    side,
    round: exchange?.round,
    parts,
    call,
    locate(message) {
      if (!locators[side]) return [];
      const members = message.members.filter(({ at }) =>
        side === "request" || !exchange || !(at < exchange.start || at > exchange.end)
      );
      return locators[side]({ message, members, finding, exchange });
    },
  }));
}

/** A row of a socket holds many rounds, of which a finding is about one. */
function exchangeAt(
  position: number,
  { steps }: Turn,
  { id, step, call }: Finding,
): ModelExchange | undefined {
  const { stage } = ANTIPATTERNS[id];
  const own = step ? steps.indexOf(step) : stage === "answer" ? steps.length - 1 : 0;
  const likeliest = steps[stage === "deliver" && call ? own + 1 : own];
  return [...likeliest ? [likeliest] : [], ...steps].flatMap(({ exchange, tries }) => [...tries, exchange])
    .find(({ place }) => place.position === position);
}
