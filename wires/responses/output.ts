import { asArray, asObject, asString, isObject, type JsonObject } from "../../base/json.ts";
import { checkArguments, checkIds, countTokens, errorOf } from "../reply-parts.ts";
import { contentOf, jsonText } from "../request-parts.ts";
import type { Reply } from "../round.ts";
import { hostedSteps, itemCall } from "./items.ts";

const TEXT_EVENT = /^response\.(?:(?:output_)?(?:text|audio[._]transcript)|refusal)\.(?:delta|done)$/;
const REASONING_EVENT = /^response\.reasoning(?:_summary)?(?:_text)?\.(?:delta|done)$/;
const AUDIO_EVENT = /^response\.(?:output_)?audio\.delta$/;
export const LAST_EVENT = /^response\.(?:completed|done|incomplete|failed)$/;

/** Joins the events of one response. Responses and Realtime, beta or not, differ only in their names. */
export class ResponseOutput {
  readonly #items: JsonObject[] = [];
  readonly #texts = new Map<string, string>();
  readonly #thoughts = new Map<string, string>();
  #audio = false;
  #ended = false;
  #whole = false;
  #response: JsonObject = {};

  /** A reply that was not streamed. */
  addWhole(response: JsonObject): void {
    this.#response = response;
    this.#whole = this.#ended = true;
  }

  add(event: JsonObject): void {
    const type = asString(event.type) ?? "";
    if (isObject(event.response)) this.#response = event.response;
    if (LAST_EVENT.test(type)) this.#ended = true;
    else if (TEXT_EVENT.test(type)) addText(this.#texts, event);
    else if (REASONING_EVENT.test(type)) addText(this.#thoughts, event);
    else if (AUDIO_EVENT.test(type)) this.#audio = true;
    else if (type.startsWith("response.function_call_arguments.")) this.#addArguments(event);
    else if (type === "response.custom_tool_call_input.delta") {
      const item = this.#itemAt(event.item_id, event.output_index);
      item.input = jsonText(item.input) + jsonText(event.delta);
    } else if (type.startsWith("response.output_item.")) {
      const item = asObject(event.item);
      const known = this.#itemAt(item.id ?? item.call_id, event.output_index);
      Object.assign(known, item, { arguments: item.arguments || known.arguments });
    }
  }

  /** The last event repeats the whole output. Where it does not, or never came, the stream stands in. */
  get items(): JsonObject[] {
    const final = asArray(this.#response.output).filter(isObject);
    return final.length > 0 ? final : this.#items;
  }

  fill(reply: Reply): void {
    const { items } = this;
    const contents = items.filter(({ type }) => type === "message").map((item) => contentOf(item.content));
    const thoughts = items.filter(({ type }) => type === "reasoning")
      .map((item) => contentOf([...asArray(item.summary), ...asArray(item.content)]).text);
    const called = items.some(itemCall) ? items : this.#items;
    const hosted = hostedSteps(items);
    const usage = asObject(this.#response.usage);

    reply.id = asString(this.#response.id);
    reply.text = joined(contents.map(({ text }) => text)) || joined(this.#texts.values());
    reply.reasoning = joined(thoughts) || joined(this.#thoughts.values());
    reply.media = this.#audio || contents.some(({ media }) => media > 0) ||
      items.some(({ type }) => type === "image_generation_call");
    reply.calls = called.flatMap((item) => itemCall(item) ?? []);
    if (hosted.length > 0) reply.hosted = hosted;
    for (const item of called) if (item.type === "function_call") checkArguments(reply, item.arguments);
    checkIds(reply);
    countTokens(reply, usage.input_tokens, usage.output_tokens);
    if (isQueued(this.#response, this.#whole)) reply.finish = "queued";
    else if (this.#ended) addEnding(reply, this.#response);
  }

  #addArguments({ item_id, output_index, call_id, name, delta, arguments: whole }: JsonObject): void {
    const item = this.#itemAt(item_id ?? call_id, output_index);
    item.type ??= "function_call";
    item.call_id ??= call_id;
    item.name ||= name;
    item.arguments = whole ?? jsonText(item.arguments) + jsonText(delta);
  }

  #itemAt(id: unknown, index: unknown): JsonObject {
    const known = this.#items.findLast((item) =>
      id === undefined ? item.output_index === index : item.id === id || item.call_id === id
    );
    if (!known) this.#items.push({ id, output_index: index });
    return known ?? this.#items.at(-1)!;
  }
}

function addText(parts: Map<string, string>, event: JsonObject): void {
  const key = JSON.stringify([event.output_index ?? event.item_id, event.content_index, event.summary_index]);
  const whole = asString(event.text ?? event.transcript ?? event.refusal);
  parts.set(key, whole ?? (parts.get(key) ?? "") + (asString(event.delta) ?? ""));
}

function joined(texts: Iterable<string>): string {
  return [...texts].filter(Boolean).join("\n");
}

/** A background reply goes on when its stream is dropped, and one that was cancelled has no end to judge. */
function isQueued({ status, background }: JsonObject, whole: boolean): boolean {
  if (status === "cancelled") return background === true;
  return (status === "queued" || status === "in_progress") && (whole || background === true);
}

/** These wires have no finish reason for calls, so none can be wrong. */
function addEnding(reply: Reply, response: JsonObject): void {
  const details = asObject(response.incomplete_details ?? response.status_details);
  if (response.status === "failed") {
    reply.error = errorOf(response.error ?? details.error ?? "The response failed.");
  } else if (response.status === "incomplete") {
    reply.finish = details.reason === "content_filter" ? "filtered" : "length";
  } else reply.finish = reply.calls.length > 0 ? "tool_calls" : "stop";
}
