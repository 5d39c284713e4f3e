import { asObject, asString, type JsonObject } from "../../base/json.ts";
import type { Frame } from "../../mcp/exchange.ts";
import { parseCaptured } from "../../base/captured.ts";
import { RealtimeConversation } from "./conversation.ts";
import { RealtimeSession, type Settings, settingsOf } from "./session.ts";
import { checkCalls, emptyReply, errorOf, note } from "../reply-parts.ts";
import { messageOf, systemMessages } from "../request-parts.ts";
import { ResponseOutput } from "../responses/output.ts";
import { itemMessages } from "../responses/items.ts";
import type { Message, Reply, SocketRound } from "../round.ts";

const MAX_OPEN = 100;
/** Races that healthy voice clients run into all the time. */
const HARMLESS_ERROR =
  /^(?:response_cancel_not_active|input_audio_buffer_commit_empty|conversation_already_has_active_response)$|truncat|already shorter/;

/** A `response.create` that the server has not answered yet. */
interface CreateEvent {
  eventId: unknown;
  options: JsonObject;
  updatesBefore: number;
  at: number;
}

interface OpenResponse {
  round: SocketRound;
  output: ResponseOutput;
  /** Holds its place in the conversation, since a tool's output may be sent before the response ends. */
  said: Message;
  /** Whether the client asked for it. Otherwise the server began it, at the end of the user's speech. */
  asked: boolean;
  error?: Reply["error"];
}

/** Reads one OpenAI Realtime socket, under the beta or the current event names. */
export class RealtimeDecoder {
  readonly #session: RealtimeSession;
  readonly #conversation = new RealtimeConversation();
  readonly #open = new Map<unknown, OpenResponse>();
  readonly #creates: CreateEvent[] = [];
  /** The newest response, and the names of the tools that the session had for it. */
  #latest?: { round: SocketRound; declared: Set<string> };
  #unansweredSince?: number;
  #now = 0;

  /** The socket's URL names the model. */
  constructor(url = "") {
    const query = new URLSearchParams(url.split("?")[1]);
    this.#session = new RealtimeSession({
      model: query.get("model") ?? query.get("deployment") ?? undefined,
    });
  }

  /** Takes the next frame and its time, and returns the rounds that it ends. */
  feed(frame: Pick<Frame, "from" | "text">, at: number): SocketRound[] {
    const event = asObject(parseCaptured(asString(frame.text)));
    const type = asString(event.type) ?? "";
    this.#now = at;
    if (type === "error") return this.#readError(event);
    if (type === "response.create") this.#ask(event);
    else if (type.startsWith("response.") && frame.from === "server") return this.#readResponse(event);
    else if (type.startsWith("session.")) this.#readSession(event);
    else this.#readConversation(event);
    return [];
  }

  /** Hands over what is left: responses that never finished, and input that no response followed. */
  end(): SocketRound[] {
    const rounds = [...this.#open.keys()].map((id) => this.#close(id));
    const [create] = this.#creates.splice(0);
    const startedAt = this.#unansweredSince ?? create?.at;
    this.#unansweredSince = undefined;
    return startedAt === undefined
      ? rounds
      : [...rounds, { ...this.#round("unanswered", create), startedAt }];
  }

  #ask({ event_id: eventId, response }: JsonObject): void {
    const create = {
      eventId,
      options: asObject(response),
      updatesBefore: this.#session.sentCount,
      at: this.#now,
    };
    if (this.#creates.push(create) > MAX_OPEN) this.#creates.shift();
  }

  #readSession(event: JsonObject): void {
    const before = this.#session.confirmed;
    if (event.type === "session.update") this.#session.send(event, this.#now);
    else if (event.type === "session.updated" || event.type === "session.created") {
      this.#session.confirm(event);
    }
    if (!this.#latest) return;
    const { round } = this.#latest;
    const open = [...this.#open.values()].find((response) => response.round === round);
    if (event.type === "session.updated" && open && !round.acknowledged) {
      round.acknowledged = true;
      // The server began this response on its own, before it had read the update.
      if (!open.asked) {
        Object.assign(round, { tools: before.tools ?? [], toolChoice: before.toolChoice ?? "auto" });
        this.#latest.declared = new Set(toolNames(before));
      }
    }
    const { declared } = this.#latest;
    round.lateTools = toolNames(this.#session.after().settings).filter((name) => !declared.has(name));
  }

  #readConversation(event: JsonObject): void {
    const added = this.#conversation.read(event);
    if (added?.role !== "user" && added?.role !== "tool") return;
    const open = [...this.#open.values()].at(-1);
    const prompt = open?.round.messages.at(-1)?.role;
    if (open && "transcript" in event && prompt !== "user" && prompt !== "tool") {
      // The first sign of the speech that this response answers.
      open.round.messages.push(added);
      this.#conversation.remove(open.said);
      this.#conversation.add(open.said);
    } else this.#unansweredSince ??= this.#now;
  }

  #readResponse(event: JsonObject): SocketRound[] {
    const stated = asString(event.response_id ?? asObject(event.response).id);
    const id = stated ?? [...this.#open.keys()].at(-1);
    if (!this.#open.has(id)) {
      const isStray = stated === undefined || stated === this.#latest?.round.reply?.id;
      if (isStray && event.type !== "response.created") return [];
      this.#begin(id);
    }
    this.#open.get(id)!.output.add(event);
    if (event.type === "response.done") {
      if (asObject(event.response).status === "cancelled") this.#open.get(id)!.round.cancelled = true;
      return [this.#close(id)];
    }
    return this.#open.size > MAX_OPEN ? [this.#close(this.#open.keys().next().value)] : [];
  }

  #begin(id: unknown): void {
    const create = this.#creates.shift();
    const round = this.#round("response", create);
    const said = messageOf("assistant", "");
    if (create?.options.conversation !== "none") {
      this.#conversation.add(said, id);
      this.#unansweredSince = undefined;
    }
    this.#open.set(id, { round, said, output: new ResponseOutput(), asked: create !== undefined });
    const declared = new Set([
      ...toolNames(this.#session.after(create?.updatesBefore).settings),
      ...toolNames(round),
    ]);
    round.lateTools = toolNames(this.#session.after().settings).filter((name) => !declared.has(name));
    this.#latest = { round, declared };
  }

  #close(id: unknown): SocketRound {
    const { round, output, said, error } = this.#open.get(id)!;
    this.#open.delete(id);
    const reply = emptyReply();
    output.fill(reply);
    if (!reply.finish) reply.error ??= error;
    if (!reply.finish && !reply.error) note(reply, "unfinished_stream");
    checkCalls(reply);
    Object.assign(said, { text: reply.text, media: Number(reply.media), calls: reply.calls });
    if (!said.text && !said.media && said.calls.length === 0) this.#conversation.remove(said);
    return Object.assign(round, { reply, endedAt: this.#now });
  }

  #readError(event: JsonObject): SocketRound[] {
    const details = asObject(event.error);
    const error = errorOf(event);
    const reply = { ...emptyReply(), error };
    const harmless = HARMLESS_ERROR.test(error.code ?? "") || HARMLESS_ERROR.test(error.message);
    const update = !harmless && this.#session.refuse(details, this.#open.size === 0);
    if (update) {
      if (this.#latest) this.#readSession({});
      const round = this.#round("session_refused");
      const { tools = round.tools, toolChoice = round.toolChoice } = update.settings;
      return [{ ...round, tools, toolChoice, acknowledged: false, startedAt: update.at, reply }];
    }
    const create = this.#takeRefusedAsk(details, harmless);
    if (harmless) return [];
    const open = [...this.#open.values()].at(-1);
    if (open && !create && !details.event_id && !error.param) {
      open.error = error;
      return [];
    }
    if (create) this.#unansweredSince = undefined;
    return [{ ...this.#round("error", create), reply }];
  }

  #takeRefusedAsk(
    { event_id: eventId, code, param }: JsonObject,
    harmless: boolean,
  ): CreateEvent | undefined {
    const suspect = code === "conversation_already_has_active_response" ||
      (!harmless && (!param || asString(param)?.startsWith("response")));
    const index = this.#creates.findIndex((create) => eventId ? create.eventId === eventId : suspect);
    return index === -1 ? undefined : this.#creates.splice(index, 1)[0];
  }

  #round(kind: SocketRound["kind"], create?: CreateEvent): SocketRound {
    const own = settingsOf(create?.options);
    const session = this.#session.after(create?.updatesBefore);
    const { model, tools = [], toolChoice = "auto", instructions } = { ...session.settings, ...own };
    const input = create?.options.input;
    const history = Array.isArray(input) ? itemMessages(input) : this.#conversation.messages;
    return {
      wire: "realtime",
      kind,
      model,
      stream: true,
      tools,
      toolChoice,
      toolsFrom: own.tools ? "response" : "session",
      acknowledged: own.tools !== undefined || session.acknowledged,
      lateTools: [],
      messages: [...systemMessages(instructions), ...history],
      structured: false,
      startedAt: this.#now,
      endedAt: this.#now,
    };
  }
}

function toolNames({ tools = [] }: Settings): string[] {
  return tools.map(({ name }) => name);
}
