import type { Diagnosed } from "../../../../trace/diagnosis/diagnoser.ts";
import type { Stage } from "../../../../trace/diagnosis/diagnosis.ts";
import { tailOf } from "../../../../trace/diagnosis/turns/turn.ts";
import type { Row } from "../../../../trace/row.ts";

/** What to mark in a row that a finding names. */
export interface Clue {
  tone: "bad" | "warn";
  id: string;
  side: "request" | "reply";
  /** JSON fields and headers, by name. */
  fields: string[];
  texts: string[];
}

const SPEECH = ["content", "text", "delta"];
const ARGUMENTS = ["arguments", "partial_json", "input"];
const FINISH = ["finish_reason", "stop_reason", "done_reason"];
const CALL_IDS = ["tool_call_id", "call_id", "tool_use_id"];
const USAGE = ["prompt_tokens", "input_tokens", "prompt_eval_count"];
const FAILURE = ["message", "error", "isError", "location", "www-authenticate", "retry-after"];

/** By anti-pattern, else by stage. */
const FIELDS: Record<Stage, string[]> & Record<string, string[]> = {
  connect: ["protocolVersion"],
  list: ["nextCursor", "tools"],
  offer: ["tools", "tool_choice"],
  choose: SPEECH,
  emit: ["tool_calls"],
  arguments: ARGUMENTS,
  dispatch: ["name", ...ARGUMENTS],
  execute: ["text", "structuredContent"],
  deliver: ["structuredContent"],
  answer: [...FINISH, "content"],
  SCHEMA_ALTERED: ["properties", "required"],
  PAGE_IGNORED: ["nextCursor"],
  CONTEXT_TRUNCATED: USAGE,
  TEMPLATE_DROPS_TOOLS: USAGE,
  FICTIONAL_TOOL_NAME: ["name"],
  CALL_NAME_MANGLED: ["name"],
  CALL_AS_TEXT: SPEECH,
  PROMPTED_CALL_UNREADABLE: SPEECH,
  CALL_IN_REASONING: ["reasoning_content", "reasoning", "thinking", "content"],
  CALL_SWALLOWED: FINISH,
  STOP_FINISH_ENDS_LOOP: FINISH,
  LENGTH_FINISH_ENDS_LOOP: FINISH,
  RESULT_MALFORMED: ["content"],
  OUTPUT_SCHEMA_UNMET: ["structuredContent", "outputSchema"],
  WRONG_CALL_ID: CALL_IDS,
  RESULT_MISSING: CALL_IDS,
  NO_FOLLOW_UP: ["content"],
};
/** Where the request shows what the reply complains of. */
const HEADERS: Record<string, string[]> = {
  HEADERS_REFUSED: ["accept", "content-type"],
  HOST_REFUSED: ["host", "origin"],
  AUTH_REFUSED: ["authorization"],
  DEAD_SESSION_REUSED: ["mcp-session-id"],
  VERSION_REFUSED: ["protocolVersion", "mcp-protocol-version"],
  TOOL_CHOICE_IGNORED: ["tool_choice"],
};

/** The cause comes first, and then the warnings. */
export function cluesIn({ diagnosis, turn }: Diagnosed, row: Row, position: number): Clue[] {
  const broken = diagnosis.stages.find(({ status }) => status === "broken");
  const findings = [
    ...broken ? [{ ...diagnosis, ...broken, tone: "bad" as const }] : [],
    ...diagnosis.warnings.map((warning) => ({ ...warning, tone: "warn" as const })),
  ];
  return findings.filter(({ rows }) => rows.includes(position)).flatMap((finding) => {
    const { stage, tone, detail } = finding;
    const id = finding.antipattern_id!;
    const side = sideOf(stage, id, row);
    const quoted = Array.from(detail.matchAll(/"([^"]{4,}?)…?"/g), ([, text]) => text!);
    const history = turn.legs.find(({ ask }) => ask.place.position === position)?.ask.round.messages ?? [];
    const results = stage === "deliver" ? tailOf(history).after.filter(({ role }) => role === "tool") : [];
    const fields = [...FIELDS[id] ?? FIELDS[stage], ...row.outcome === "error" ? FAILURE : []];
    const texts = [...quoted, ...results.map(({ text }) => text)];
    const clue: Clue = { tone, id, side, fields, texts };
    return HEADERS[id] ? [clue, { ...clue, side: "request", fields: HEADERS[id], texts: [] }] : [clue];
  });
}

function sideOf(stage: Stage, id: string, { wire, outcome }: Row): Clue["side"] {
  if (outcome === "error" || FIELDS[id] === USAGE) return "reply";
  const asks = wire === "model" ? ["offer", "deliver"] : ["emit", "arguments", "dispatch"];
  return asks.includes(stage) ? "request" : "reply";
}
