import { parseCaptured } from "../../base/captured.ts";
import { asObject, asString, type JsonObject } from "../../base/json.ts";
import type { Frame } from "../../mcp/exchange.ts";
import { checkCalls, emptyReply, errorOf, note } from "../reply-parts.ts";
import { pathOf } from "../request-parts.ts";
import type { Reply, SocketRound } from "../round.ts";
import type { SocketDecoder, SocketWire } from "../wire.ts";
import { decodeResponsesRequest, inputItems } from "./decode.ts";
import { mapUserText } from "./edits.ts";
import { LAST_EVENT, ResponseOutput } from "./output.ts";

const MAX_OPEN = 100;

export const responsesSocket: SocketWire = {
  name: "responses.websocket",
  title: "OpenAI Responses over a WebSocket",
  provider: "openai",
  recognises: (request) => pathOf(request?.url).endsWith("/responses"),
  decoder: () => new ResponsesSocketDecoder(),
  mapUserText,
  noRetest: "A request on a WebSocket builds on what that connection holds, so it cannot be sent again. " +
    "Set the client to use HTTP, and capture the turn once more.",
};

/** A `response.create`, which is the body of an HTTP request, and what has come back for it. */
interface OpenRequest {
  body: JsonObject;
  at: number;
  output?: ResponseOutput;
}

/** The server answers the requests of each `stream_id` in order. */
interface Lane {
  open: OpenRequest[];
  /** The newest response that ended, with the whole conversation as its `input`. */
  last?: { id?: string; body: JsonObject };
  /** Input sent into a running response. The server goes on with it in a response that nobody created. */
  steered: JsonObject[];
}

class ResponsesSocketDecoder implements SocketDecoder {
  readonly #lanes = new Map<unknown, Lane>();
  #now = 0;

  feed({ text }: Frame, at: number): SocketRound[] {
    const event = asObject(parseCaptured(asString(text)));
    const type = asString(event.type) ?? "";
    const lane = this.#laneOf(event);
    this.#now = at;
    if (type === "response.create") {
      return lane.open.push({ body: event, at }) > MAX_OPEN ? this.#close(lane) : [];
    }
    if (type === "response.steer") lane.steered = lane.steered.concat(inputItems(event));
    if (type === "error") {
      return this.#close(lane, errorOf(event, typeof event.status === "number" ? event.status : undefined));
    }
    if (!type.startsWith("response.") || type.startsWith("response.steer")) return [];
    if (type === "response.created" && lane.open.length === 0 && lane.last) {
      const body = { ...lane.last.body, previous_response_id: lane.last.id, input: lane.steered.splice(0) };
      lane.open.push({ body, at });
    }
    const [request] = lane.open;
    if (request) (request.output ??= new ResponseOutput()).add(event);
    return LAST_EVENT.test(type) ? this.#close(lane) : [];
  }

  end(): SocketRound[] {
    return [...this.#lanes.values()].flatMap((lane) => [...lane.open].flatMap(() => this.#close(lane)));
  }

  #laneOf({ stream_id }: JsonObject): Lane {
    const name = asString(stream_id);
    const lane = this.#lanes.get(name) ?? { open: [], steered: [] };
    this.#lanes.set(name, lane);
    if (this.#lanes.size > MAX_OPEN) this.#lanes.delete(this.#lanes.keys().next().value);
    return lane;
  }

  #close(lane: Lane, error?: Reply["error"]): SocketRound[] {
    const request = lane.open.shift();
    if (!request) return [];
    const { output, at } = request;
    const body = this.#withHistory(request.body);
    const reply = { ...emptyReply(), ...error && { error } };
    output?.fill(reply);
    if (!reply.finish && !reply.error) note(reply, "unfinished_stream");
    checkCalls(reply);
    if (output) {
      lane.last = { id: reply.id, body: { ...body, input: [...inputItems(body), ...output.items] } };
    }
    // Such a request only warms the connection up.
    if (body.generate === false && !reply.error) return [];
    return [{
      ...decodeResponsesRequest(body),
      wire: responsesSocket.name,
      stream: true,
      reply: output || error ? reply : undefined,
      kind: "response",
      startedAt: at,
      endedAt: this.#now,
      toolsFrom: "response",
      acknowledged: true,
      lateTools: [],
    }];
  }

  #withHistory(body: JsonObject): JsonObject {
    const id = body.previous_response_id;
    const earlier = [...this.#lanes.values()].find(({ last }) => id && last?.id === id)?.last?.body;
    if (!earlier) return body;
    const input = [...inputItems(earlier), ...inputItems(body)];
    return { ...body, previous_response_id: earlier.previous_response_id, input };
  }
}
