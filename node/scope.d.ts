import type { Diagnosis } from "../diagnosis/diagnosis.ts";
import type { Fault, Reply, Rule } from "./inputs.d.ts";

/** A tool call as `/_lab/calls` lists it: its row, without the evidence of the wire. */
export interface LabCall {
  at: string;
  tool?: string;
  arguments?: unknown;
  outcome?: "success" | "empty" | "error" | "pending";
  result?: unknown;
  error?: string;
  duration_ms?: number;
  /** The rule or fixture that answered: `file:line`, or `override:ID`. */
  rule?: string;
  /** The tool has rules or fixtures, and none answered. */
  miss?: boolean;
  near_miss?: string;
  /** The name of the planted fault. */
  fault?: string;
  chat_id?: string;
  session_id?: string;
}

/** A call has to pass all that are given. */
export interface CallFilter {
  tool?: string;
  /** A pattern, as in a rule. */
  arguments?: Record<string, unknown>;
  outcome?: LabCall["outcome"];
  miss?: boolean;
  fault?: string;
  chat_id?: string;
  /** Keeps the latest so many. */
  limit?: number;
}

export interface WhyOptions {
  /** A turn that does not call this tool is broken. */
  expectTool?: string;
}

/** A lab, or one scope of it, as a test drives it. Each method is an admin route. */
export interface LabScope {
  url: string;
  mcpUrl: string;
  /** The base URL for an OpenAI client. */
  modelUrl: string;
  /** The tool calls so far, in the order that they began. */
  calls(filter?: CallFilter): Promise<LabCall[]>;
  /** The verdict on each turn so far. */
  why(options?: WhyOptions): Promise<Diagnosis[]>;
  /**
   * Throws, with the verdicts, unless there is a turn and each one passed. Given a stage or the id of an anti-pattern,
   * it throws unless a turn broke there.
   */
  assertWhy(expected?: string, options?: WhyOptions): Promise<void>;
  /** They come before the mock files' rules and those added earlier. */
  addRules(...rules: Rule[]): Promise<void>;
  addFaults(...faults: Fault[]): Promise<void>;
  /** Scripts the mock model. They come before the mock files' replies and those added earlier. */
  addReplies(...replies: Reply[]): Promise<void>;
  state(): Promise<string>;
  setState(state: string): Promise<void>;
  /** Forgets the calls, the added rules, faults and replies, the scenario state and every count. */
  reset(): Promise<void>;
}

/** Answers a request for a route under `/_lab/`. */
export type Admin = (request: Request, scope: string) => Promise<Response>;

export function labScope(admin: Admin, labUrl: string, name?: string): LabScope;
export function toJson(value: unknown): string;
