import { createHash } from "node:crypto";
import { type SpanContext, type SpanStatus, SpanStatusCode, TraceFlags } from "@opentelemetry/api";
import { hrTimeDuration, millisToHrTime, parseTraceParent } from "@opentelemetry/core";
import { detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import type { ReadableSpan } from "@opentelemetry/sdk-trace";
import { LRUCache } from "lru-cache";
import { clip } from "../../base/text.ts";
import { NAME, VERSION } from "../../base/version.ts";
import { ANTIPATTERNS, isAntipatternId } from "../catalog/antipatterns.ts";
import type { Diagnosed } from "../diagnoser.ts";
import { openingOf, type Turn } from "../turns/turn.ts";
import { safeText } from "./content.ts";
import { modelOperations } from "./model-operations.ts";
import type { Operation } from "./operation.ts";
import { callOperation, hostedOperations, setupOperations, toolOperations } from "./tool-operations.ts";
import { turnOperation } from "./turn-operation.ts";

export interface SpanOptions {
  /** Include prompts, replies, arguments, results and the words of errors. */
  content?: boolean;
  /** The parent of a turn whose requests name none. */
  traceparent?: string;
}

/** A handshake from longer before would squeeze the turn into a sliver of its trace. */
const SETUP_MS = 10_000;
const MAX_NAME = 500;

/** Makes the spans of turns. Their ids follow from the traffic alone, so a second export repeats them. */
export class SpanMaker {
  readonly #resource = resourceFromAttributes({ "service.name": NAME })
    .merge(detectResources({ detectors: [envDetector] }));
  /** How often each key has come. A capture with coarse times can hold twins. */
  readonly #seen = new LRUCache<string, number>({ max: 20_000 });

  constructor(private readonly options: SpanOptions) {}

  /** The turn's own span comes last, as it would from a running program. */
  *spansOf(diagnosed: Diagnosed): Generator<ReadableSpan> {
    const { diagnosis: { verdict, antipattern_id: id, chat_id: chat }, turn, findings } = diagnosed;
    const own = ownOperations(turn);
    const opening = openingOf(turn);
    const setup = turn.servers.flatMap(setupOperations).filter(({ name, start, places: [place] }) =>
      own.length === 0 ||
      (!(opening.start - start > SETUP_MS) && this.#count(JSON.stringify([name, start, place])) === 0)
    );
    const parent = [...own.map(({ traceparent }) => traceparent), this.options.traceparent]
      .map(contextOf).find(Boolean);
    const seed = this.#distinct(identityOf(diagnosed));
    const traceId = parent?.traceId ?? seed.slice(0, 32);
    const contextFor = (spanId: string): SpanContext => ({ traceId, spanId, traceFlags: TraceFlags.SAMPLED });
    const root = contextFor(seed.slice(32, 48));
    const evidence = findings.find(({ coped }) => !coped)?.places ?? [];
    const conversation = opening.chat === undefined ? undefined : chat ?? undefined;

    for (const operation of [...setup, ...own]) {
      const { name, start, places, attributes, traceparent } = operation;
      const isEvidence = places.some((place) =>
        evidence.some(({ source, position }) => source === place.source && position === place.position)
      );
      attributes["gen_ai.conversation.id"] = conversation;
      if (isEvidence && id) attributes["toolcall_lab.evidence_of"] = id;
      const caller = contextOf(traceparent);
      yield {
        ...this.#span(operation, contextFor(this.#distinct([seed, name, start]).slice(0, 16)), root),
        links: caller && caller.spanId !== parent?.spanId ? [{ context: caller }] : [],
      };
    }
    const whole = turnOperation(diagnosed, [...setup, ...own]);
    whole.attributes["gen_ai.conversation.id"] = conversation;
    const span = this.#span(whole, root, parent);
    const meaning = id && isAntipatternId(id) ? ANTIPATTERNS[id].meaning : "";
    const status: SpanStatus = id
      ? { code: SpanStatusCode.ERROR, message: `${id}: ${span.status.message ?? meaning}` }
      : { code: verdict === "PASS" ? SpanStatusCode.OK : SpanStatusCode.UNSET };
    yield { ...span, status };
  }

  #span(operation: Operation, context: SpanContext, parentSpanContext?: SpanContext): ReadableSpan {
    const { name, kind, start, end, error } = operation;
    const { content } = this.options;
    const names = Object.entries(operation.attributes)
      .map(([key, value]) => [key, typeof value === "string" ? clip(value, MAX_NAME) : value]);
    const attributes = [...names, ...Object.entries(content && operation.content?.() || {})];
    // Receivers drop or hide a span with no time.
    const from = start > 0 ? start : Date.now();
    const [startTime, endTime] = [millisToHrTime(from), millisToHrTime(end > from ? end : from)];
    return {
      name,
      kind,
      spanContext: () => context,
      parentSpanContext,
      startTime,
      endTime,
      duration: hrTimeDuration(startTime, endTime),
      status: operation.attributes["error.type"] === undefined
        ? { code: SpanStatusCode.UNSET }
        : { code: SpanStatusCode.ERROR, message: content && error ? safeText(error) : undefined },
      attributes: Object.fromEntries(attributes.filter(([, value]) => value !== undefined)),
      links: [],
      events: [],
      ended: true,
      resource: this.#resource,
      instrumentationScope: SCOPE,
      droppedAttributesCount: 0,
      droppedEventsCount: 0,
      droppedLinksCount: 0,
    };
  }

  #distinct(identity: unknown[]): string {
    const key = digest(JSON.stringify(identity));
    return digest(key + this.#count(key));
  }

  #count(key: string): number {
    const earlier = this.#seen.get(key) ?? 0;
    this.#seen.set(key, earlier + 1);
    return earlier;
  }
}

const SCOPE = { name: NAME, version: VERSION };

function ownOperations(turn: Turn): Operation[] {
  const { steps, strays, hosted = [] } = turn;
  return [
    ...steps.flatMap((step, at) => [...modelOperations(step, steps[at - 1]), ...toolOperations(turn, at)]),
    ...hosted.flatMap(hostedOperations),
    ...strays.map((sent) => callOperation(sent)),
  ];
}

/** Nothing in it depends on the file or the place in it, so a tap and its log agree. */
function identityOf({ diagnosis: { at, prompt, model }, turn }: Diagnosed): unknown[] {
  const { chat, row } = openingOf(turn);
  const [call] = turn.strays;
  const reply = turn.steps[0]?.exchange.round.reply;
  return [at, chat, row.scope, prompt, model, reply?.id, call?.row.tool, call?.row.debug?.session_id];
}

function contextOf(traceparent: string | undefined): SpanContext | undefined {
  const context = traceparent && parseTraceParent(traceparent);
  return context ? { ...context, isRemote: true } : undefined;
}

function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}
