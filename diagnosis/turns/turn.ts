import type { JsonObject } from "../../base/json.ts";
import { isContextOnly } from "../../clients/conventions/prompt.ts";
import type { Message, OfferedTool, ToolCall } from "../../wires/round.ts";
import type { Finding, Place } from "../finding.ts";
import type { ListedTool } from "../signs/names.ts";
import type { WrittenCall } from "../signs/written-calls.ts";
import type { ModelExchange } from "./exchanges.ts";
import type { HostedCall } from "./hosted.ts";
import type { Connection } from "./connection.ts";
import type { Blackout } from "./lab-limits.ts";
import type { Listing } from "./listing.ts";
import type { TimedRow } from "./timed-row.ts";
import type { Program } from "../signs/programs.ts";
import type { FollowedTask } from "./tasks.ts";

/** One prompt and all that followed from it, on both wires. */
export interface Turn {
  /** Empty where the turn failed before any model request, or that wire was not captured. */
  steps: Step[];
  servers: Reliance[];
  /** Calls that the model was not seen to ask for. */
  strays: Sent[];
  /** The MCP calls that the provider made by itself. */
  hosted?: HostedCall[];
  /** What a browser saw of it. */
  observation?: TimedRow;
  /** When the user's next message came, while this turn still awaited a call or a request. */
  overtaken?: number;
  /** Doubts that came up in putting it together. */
  doubts: Finding[];
  /** Its first rounds were `dropped` from the trace or `forgotten` by diagnosis, which may also have let go of its end. */
  lost?: { head?: "dropped" | "forgotten"; end?: true };
  /** When the lab's limits kept messages out of the trace that may have been its own. */
  blackouts?: Blackout[];
}

/** One request to the model, and the calls that its reply led to. */
export interface Step {
  exchange: ModelExchange;
  /** Earlier tries of the same request, which failed. */
  tries: ModelExchange[];
  /** From the request's `tools`, or from its prompt. */
  tools: OfferedTool[];
  /** The tools are described in the prompt, and the client reads calls out of the text. */
  prompted: boolean;
  calls: Call[];
  /** The loop of a sub-agent or a later agent that it is in. Absent in the loop that the turn began with. */
  loop?: Turn;
  /** The client began the task afresh with it, after the steps before had failed. */
  rerun?: boolean;
}

/** A call that the model made, or wrote out. */
export interface Call extends ToolCall {
  written?: WrittenCall & { inReasoning: boolean };
  /** The call that it asks a dispatcher to make. */
  inner?: ToolCall;
  program?: Program;
  /** The dispatcher's call or the program that made it. */
  through?: Call;
  /** Each time that the client sent it, in order. */
  sent: Sent[];
  /** It was seen to start another agent. */
  startedAgent?: boolean;
}

/** A `tools/call` on the MCP wire. */
export interface Sent extends TimedRow {
  connection: Connection;
  reply?: JsonObject;
  /** The client sent a cancellation for it. */
  cancelled?: boolean;
  /** The task that it became. `reply` and `end` are then those of the task. */
  task?: FollowedTask;
}

/** The row of a call, and for a task the last one about it. */
export function placesOf({ place, task }: Sent): Place[] {
  return task?.last ? [place, task.last.place] : [place];
}

/** A server as the turn found it. */
export interface Reliance {
  connection: Connection;
  listing?: Listing;
  /** The listed tool behind each offered name. */
  paired: Map<string, ListedTool>;
  /** What was wrong with the connection when the turn began. */
  problem?: Finding;
}

/** The user's message that a request answers. What a client adds after a tool's result is not one. */
export function promptOf(messages: readonly Message[]): Message | undefined {
  const isPrompt = (message: Message, i: number): boolean =>
    message.role === "user" && messages[i - 1]?.role !== "tool";
  return messages.findLast((message, i) => isPrompt(message, i) && !isContextOnly(message)) ??
    messages.findLast(isPrompt);
}

/** The request that follows a step's calls. A sub-agent's requests may lie between the two. */
export function followUpOf({ steps }: Turn, index: number): Step | undefined {
  for (let at = index + 1; at < steps.length; at++) {
    if (steps[at]!.loop === steps[index]!.loop) return steps[at];
  }
}

/** The model's last message in a request's history, and all that follows it. */
export function tailOf(messages: readonly Message[]): { echoed: ToolCall[]; after: Message[] } {
  const at = messages.findLastIndex(({ role }) => role === "assistant");
  let start = at;
  // Some clients replay parallel calls as a message each, with its result straight after it.
  while (start > 0 && (messages[start - 1]!.role === "tool" || messages[start - 1]!.calls.length > 0)) {
    start--;
  }
  const run = at !== -1 && messages[at]!.calls.length > 0 ? messages.slice(start) : messages.slice(at + 1);
  return { echoed: run.flatMap(({ calls }) => calls), after: run.filter(({ role }) => role !== "assistant") };
}

/** That tail, without the results of earlier rounds, which say nothing of the latest calls. */
export function tailSince(
  before: readonly Message[],
  messages: readonly Message[],
): ReturnType<typeof tailOf> {
  const [old, { echoed, after }] = [tailOf(before), tailOf(messages)];
  // A client that replays only the latest round may give its calls the same ids again.
  if (echoed.length <= old.echoed.length || old.echoed.length === 0) return { echoed, after };
  const at = after.findIndex(({ role, callId }, at) =>
    role !== old.after[at]?.role || callId !== old.after[at].callId
  );
  return { echoed, after: at === -1 ? [] : after.slice(at) };
}

export function listedAs(turn: Turn, name: string): { tool: ListedTool; server: Reliance } | undefined {
  const server = turn.servers.find(({ paired }) => paired.has(name));
  return server && { tool: server.paired.get(name)!, server };
}

/** What a turn began with. */
export function openingOf({ steps: [first], strays, observation, servers }: Turn): TimedRow | Connection {
  return first?.tries[0] ?? first?.exchange ?? strays[0] ?? observation ?? servers[0]!.connection;
}
