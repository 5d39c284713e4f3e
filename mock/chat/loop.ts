import { type Advice, CHAT_ADVICE } from "../../base/advice.ts";
import { asString, type JsonObject } from "../../base/json.ts";
import { plural, quote } from "../../base/text.ts";
import { type Answerable, runCall, sortCalls } from "./calls.ts";
import { ModelError } from "../../wires/client/errors.ts";
import type { Model } from "../../wires/client/model.ts";
import type { ToolSource } from "./join-servers.ts";
import { onTape } from "./mcp-capture.ts";
import { type ListedTool, type Offer, offerTools, toolChoiceOf } from "./offer.ts";
import type { ModelReply, ModelRequest } from "../../wires/client/types.ts";
import type { Tape } from "./tape.ts";
import type { ChatFinding, ChatTurn, Hop } from "./types.ts";
import type { ChatMessage } from "../../wires/client/types.ts";

export const DEFAULT_MAX_ROUNDS = 8;
const CALLS_AT_ONCE = 8;

export interface TurnOptions {
  prompt: string;
  model: Model;
  /** The `messages` of the turn before. */
  history?: readonly ChatMessage[];
  system?: string;
  /** The tools to offer, in this order. By default all that the server listed. */
  tools?: readonly ListedTool[];
  /** auto, none, required, or a tool's name. The last two hold for the first request only. */
  toolChoice?: string;
  /** True by default. */
  stream?: boolean;
  /** How many times the model may be asked. The calls of its last reply are still run. */
  maxRounds?: number;
  /** Further members of each request, such as `temperature` and `seed`. */
  params?: JsonObject;
  chatId?: string;
  traceId?: string;
  advice?: Advice;
  onHop?: (hop: Hop) => void;
  /** Ends a wait for the model at once, and the turn before its next call. */
  signal?: AbortSignal;
}

/** One turn while it runs: offer, call, feed back, until the model answers. */
export class Loop {
  readonly #turn: Omit<ChatTurn, "rows">;
  readonly #offer: Offer;
  readonly #firstChoice?: ModelRequest["toolChoice"];
  readonly #signal: AbortSignal;

  constructor(
    private readonly connection: ToolSource,
    private readonly tape: Tape,
    private readonly options: TurnOptions & { tools: readonly ListedTool[] },
  ) {
    const { prompt, model, history = [], tools, toolChoice, signal } = options;
    this.#offer = offerTools(tools);
    this.#firstChoice = toolChoiceOf(toolChoice, this.#offer);
    this.#signal = AbortSignal.any(signal ? [signal, connection.closed] : [connection.closed]);
    this.#turn = {
      chat_id: tape.chatId,
      model: model.name,
      answer: null,
      calls: [],
      findings: [],
      rounds: 0,
      usage: undefined,
      messages: [...history, { role: "user", content: prompt }],
    };
  }

  async run(): Promise<Omit<ChatTurn, "rows">> {
    const { maxRounds = DEFAULT_MAX_ROUNDS, advice = CHAT_ADVICE } = this.options;
    try {
      while (this.#turn.rounds < maxRounds) {
        if (await this.#round() === "ended") return this.#turn;
      }
      const limit = plural(maxRounds, "round") + advice.roundsFlag;
      this.note({ kind: "round_limit", message: `The model was still calling tools after ${limit}.` });
    } catch (error) {
      if (!(error instanceof ModelError)) throw error;
      this.note({ kind: `model_${error.kind}`, message: error.message, status: error.status });
    }
    return this.#turn;
  }

  note(finding: ChatFinding): void {
    this.#turn.findings.push(finding);
    this.#report({ hop: "finding", finding });
  }

  async #round(): Promise<"ended" | "called"> {
    const forces = ![undefined, "auto", "none"].includes(this.options.toolChoice);
    const forced = forces && this.#turn.rounds === 0;
    // A model that is forced in every round could never answer.
    const reply = await this.#ask(forces && !forced ? undefined : this.#firstChoice);
    const { kept, dropped } = sortCalls(reply, forced, this.#offer);
    for (const message of reply.dropped) this.note({ kind: "dropped_call", message });
    for (const { call, finding } of dropped) {
      this.#turn.calls.push(call);
      this.note(finding!);
    }
    if (kept.length > 0) {
      await this.#runCalls(reply, kept);
      return "called";
    }
    const finding = reply.calls.length + reply.dropped.length === 0 && judgeAnswer(reply, forced);
    if (finding) this.note(finding);
    if (reply.text.trim()) {
      this.#turn.answer = reply.text;
      this.#turn.messages.push(assistantMessage(reply, []));
    }
    return "ended";
  }

  async #ask(toolChoice: ModelRequest["toolChoice"]): Promise<ModelReply> {
    const { model, system, stream = true, params } = this.options;
    const { functions, names } = this.#offer;
    const turn = this.#turn;
    const round = turn.rounds + 1;
    const messages: ChatMessage[] = [
      ...system ? [{ role: "system" as const, content: system }] : [],
      ...turn.messages,
    ];
    const renamed = [...names].filter(([to, from]) => to !== from).map((
      [to, from],
    ): [string, string] => [from, to]);
    this.#report({ hop: "offer", round, tools: functions.length, messages: messages.length, renamed });
    const started = performance.now();
    const reply = await model.complete({
      messages,
      tools: functions,
      toolChoice,
      stream,
      params,
    }, { chatId: turn.chat_id, watcher: this.tape, signal: this.#signal });
    const { text, calls, finish, usage } = reply;
    turn.rounds = round;
    if (usage) {
      const { input = 0, output = 0 } = turn.usage ?? {};
      turn.usage = { input: input + usage.input, output: output + usage.output };
    }
    this.#report({ hop: "reply", round, text, calls: calls.length, finish, ms: performance.now() - started });
    return reply;
  }

  async #runCalls(reply: ModelReply, calls: Answerable[]): Promise<void> {
    const { connection, tape } = this;
    const meta = { chat_id: tape.chatId, source: "chat", trace_id: this.options.traceId };
    const dispatch = { connection, offer: this.#offer, meta, report: (hop: Hop) => this.#report(hop) };
    this.#turn.messages.push(assistantMessage(reply, calls));
    for (let start = 0; start < calls.length; start += CALLS_AT_ONCE) {
      this.#signal.throwIfAborted();
      const batch = calls.slice(start, start + CALLS_AT_ONCE);
      const handled = await onTape(tape, () => Promise.all(batch.map((call) => runCall(call, dispatch))));
      for (const { call, finding, ms } of handled) {
        this.#turn.calls.push(call);
        this.#turn.messages.push({ role: "tool", tool_call_id: call.id, content: call.content ?? "" });
        this.#report({ hop: "result", call, ms });
        if (finding) this.note(finding);
      }
    }
    // In the trace, a call has to end before the request that delivers its result begins.
    await tape.settle();
  }

  #report(hop: Hop): void {
    this.options.onHop?.(hop);
  }
}

function assistantMessage({ text, native }: ModelReply, calls: Answerable[]): ChatMessage {
  return {
    role: "assistant",
    content: text || null,
    ...native !== undefined && { native },
    ...calls.length > 0 && {
      tool_calls: calls.map(({ id, name, arguments: given }) => ({
        id,
        type: "function",
        function: { name, arguments: asString(given) ?? JSON.stringify(given) },
      })),
    },
  };
}

/** What is wrong with a reply that holds no call. Its text is never searched for one. */
function judgeAnswer({ text, refusal, finish }: ModelReply, forced: boolean): ChatFinding | undefined {
  if (refusal) return { kind: "incomplete_answer", message: `The model refused: ${quote(refusal, 500)}` };
  if (forced || finish === "tool_calls") {
    const reason = forced ? "The tool choice demands a call" : 'The finish_reason is "tool_calls"';
    return { kind: "missing_call", message: `${reason}, but the reply holds none.` };
  }
  if (finish !== "stop") {
    const message = `The answer may be cut short: the finish_reason is ${quote(finish ?? null)}, not "stop".`;
    return { kind: "incomplete_answer", message };
  }
  if (!text.trim()) return { kind: "incomplete_answer", message: "The model's answer is empty." };
}
