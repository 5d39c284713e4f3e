import { isObject, type JsonObject } from "../../base/json.ts";
import type { Message, OfferedTool, ToolCall } from "../../wires/round.ts";
import type { Place } from "../finding.ts";
import type { ListedTool } from "../signs/names.ts";
import { isSameCall, newText } from "../turns/link.ts";
import { lacksBody } from "../turns/timed-row.ts";
import { type Call, followUpOf, listedAs, type Sent, type Step, tailOf, type Turn } from "../turns/turn.ts";
import { outputCalls } from "../turns/answers.ts";
import { EVERY_CALL } from "../turns/history.ts";
import { isFailure } from "../signs/failures.ts";
import { innerCalls } from "./inner-calls.ts";

/** What became of one call, from the model's reply to the request after it. */
export interface TrackedCall {
  step: Step;
  call: Call;
  offered?: OfferedTool;
  listed?: ListedTool;
  /** The last time that the client sent it. */
  sent?: Sent;
  result?: JsonObject;
  /** The server answered it in time, with a result that is no error. */
  executed: boolean;
  next?: Step;
  /** The call as the follow-up replays it. */
  echo?: ToolCall;
  /** What the follow-up gives as its result. */
  message?: Message;
  /** It ran, on the captured wire or by the word of its tool message. */
  ran: boolean;
  places: Place[];
}

/** A reply that ends this long after the next request began came too late for it. */
const LATE_MS = 1000;

export function trackCalls(turn: Turn, index: number): TrackedCall[] {
  const [step, next] = [turn.steps[index]!, followUpOf(turn, index)];
  const { echoed, after } = tailOf(next?.exchange.round.messages ?? []);
  const results = after.filter(({ role }) => role === "tool");
  const outputs = outputCalls(turn, step);
  return step.calls.flatMap((call, position) => {
    if (outputs.includes(call)) return [];
    const echo = echoOf(call, position, step.calls.length, echoed);
    const message = next &&
      (results.length > 0 ? resultOf(echo ?? call, position, step.calls, results) : pasted(step, next, call));
    return innerCalls(turn, step, call, message).map((made) =>
      track(turn, { step, call: made, next, echo, message })
    );
  });
}

function track(
  turn: Turn,
  known: Pick<TrackedCall, "step" | "call" | "next" | "echo" | "message">,
): TrackedCall {
  const { step, call, next, message } = known;
  const sent = call.sent.findLast(succeeded) ?? call.sent.at(-1);
  const failed = message !== undefined && isFailure(message);
  // A program may go on running while the model is asked again.
  const due = next && call.through?.program && !failed ? turn.steps.at(-1) : next;
  const isLate = sent !== undefined && due !== undefined && !due.exchange.socket &&
    sent.end > due.exchange.start + LATE_MS;
  const executed = sent !== undefined && succeeded(sent) && !isLate;
  const listed = listedAs(turn, call.name)?.tool ??
    turn.servers.flatMap(({ listing }) => sent && listing?.tools || []).find(({ name }) =>
      name === sent?.row.tool
    );
  const named = step.tools.find(({ name }) => name === call.name);
  const isInvented = !listed && !sent && failed && turn.servers.some(({ listing }) => listing?.tools);
  const isUnseen = named
    ? named.deferred && !named.parameters
    : call.through
    ? !isInvented
    : mayBeHeld(step, call);
  return {
    ...known,
    offered: isUnseen
      ? {
        ...named,
        name: call.name,
        parameters: isObject(listed?.inputSchema) ? listed.inputSchema : undefined,
      }
      : named,
    listed,
    sent,
    result: isObject(sent?.reply?.result) ? sent.reply.result : undefined,
    executed,
    ran: sent ? executed : !listed && (message ? !failed : call.startedAgent === true),
    places: [step.exchange.place, ...call.sent.map(({ place }) => place)],
  };
}

/** Where the provider holds tools that the request does not show, any name may be one of them. */
function mayBeHeld({ exchange }: Step, { name }: Call): boolean {
  return exchange.round.toolsUnseen === true && /^[\w.-]+$/.test(name);
}

export function succeeded(sent: Sent): boolean {
  const { result } = sent.reply ?? {};
  if (sent.cancelled && (sent.row.cut || !sent.reply)) return false;
  if (isObject(result)) return result.isError !== true && result.resultType !== "input_required";
  if (sent.task) return sent.task.unseen && !sent.task.isOver;
  return !sent.reply && !sent.pending && lacksBody(sent) && sent.row.outcome !== "error";
}

/** The name by which people know the tool. */
export function toolOf({ sent, listed, call }: TrackedCall): string {
  return listed?.name ?? sent?.row.tool ?? call.name;
}

/** A client may give a call a new id, or repair its arguments, so long as the result goes with it. */
function echoOf(call: Call, position: number, count: number, echoed: ToolCall[]): ToolCall | undefined {
  const own = echoed.slice(-count);
  const inPlace = own[position];
  if (inPlace && isSameCall(inPlace, call)) return inPlace;
  return echoed.findLast(({ id }) => id !== undefined && id === call.id) ??
    echoed.findLast((other) => isSameCall(other, call)) ?? (own.length === count ? inPlace : undefined);
}

function resultOf(call: ToolCall, position: number, calls: Call[], results: Message[]): Message | undefined {
  if (results.at(-1)!.toolName === EVERY_CALL) return results.at(-1);
  const own = results.slice(-calls.length);
  const sameId = results.filter(({ callId }) => callId !== undefined && callId === call.id);
  if (sameId.length > 1 && own[position]?.callId === call.id) return own[position];
  if (sameId.length > 0) return sameId.at(-1);
  // Ollama and the older function role tie a result to its call by order or name alone.
  const unnamed = own.filter(({ callId }) => !callId || !call.id);
  const named = unnamed.filter(({ toolName }) => toolName === call.name);
  return named.length === 1 ? named[0] : unnamed[position];
}

function pasted(step: Step, next: Step, { sent, program }: Call): Message | undefined {
  const text = sent.length > 0 || program?.inText ? newText(step.exchange, next.exchange) : "";
  const media = next.exchange.round.messages.at(-1)?.media ?? 0;
  return text === "" ? undefined : { role: "user", text, media, calls: [] };
}
