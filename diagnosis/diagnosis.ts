export const STAGES = [
  "connect",
  "list",
  "offer",
  "choose",
  "emit",
  "arguments",
  "dispatch",
  "execute",
  "deliver",
  "answer",
] as const;

export type Stage = typeof STAGES[number];

/** What a finding rests on: a status or a missing or changed message, or only what a text says. */
export type Basis = "wire" | "wording";

/** The verdict on one turn. docs/why.md describes each field. */
export interface Diagnosis {
  verdict: "PASS" | "ANTIPATTERN" | "INCONCLUSIVE";
  /** The first stage that broke, or the first whose evidence is missing. */
  stage: Stage | null;
  antipattern_id: string | null;
  detail: string;
  fix: string | null;
  /** Null unless a stage broke. */
  basis: Basis | null;
  stages: StageResult[];
  warnings: Warning[];
  at: string | null;
  chat_id: string | null;
  prompt: string | null;
  model: string | null;
  listed: number | null;
  offered: number | null;
  calls: CallResult[];
  /** Only where the turn went through several. */
  agents?: AgentResult[];
}

/** One agent of a turn, and what it was offered. */
interface AgentResult extends Evidence {
  /** How its system prompt opens. */
  instructions: string | null;
  model: string | null;
  offered: string[];
}

export interface Evidence {
  /** Line numbers of a trace, or entry numbers of a HAR file. */
  rows: number[];
  /** The file of each row, where several were read. */
  sources?: string[];
}

export interface StageResult extends Evidence {
  stage: Stage;
  status: "ok" | "broken" | "not_reached" | "not_observed";
}

export interface Warning extends Evidence {
  stage: Stage;
  antipattern_id: string;
  detail: string;
  basis: Basis;
}

/** How far one call got. */
export interface CallResult {
  /** The server's name for the tool where that is known, else the model's. */
  tool: string;
  arguments: unknown;
  /** The model asked for it. */
  requested: boolean;
  /** The server answered it without error. */
  executed: boolean;
  /** Its result reached the model whole. */
  delivered: boolean;
}
