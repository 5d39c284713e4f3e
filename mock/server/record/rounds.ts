import { isDeepStrictEqual } from "node:util";
import { holdMemoryDownAfter } from "../../../base/memory.ts";
import { plural } from "../../../base/text.ts";
import { RECORDING_MISS } from "../../../diagnosis/signs/recording-miss.ts";
import { isBackgroundJob } from "../../../diagnosis/turns/background.ts";
import type { ModelExchange } from "../../../diagnosis/turns/exchanges.ts";
import { shareRepeats } from "../../../diagnosis/turns/repeats.ts";
import type { Row } from "../../../trace/row.ts";
import { decodeFetched, decodeRound, wireOf } from "../../../wires/decode.ts";
import { emptyReply } from "../../../wires/reply-parts.ts";
import type { Round } from "../../../wires/round.ts";
import type { SocketDecoder, StoredHistory, Wire } from "../../../wires/wire.ts";
import { socketWireNamed } from "../../../wires/wires.ts";
import type { AnsweredRound } from "./conversations.ts";

/** The model's rounds in a trace, each with the history that the provider held for it. */
export class Rounds {
  readonly #rounds: { round: Round; row: Row }[] = [];
  readonly #stored = new Map<Wire, StoredHistory | undefined>();
  readonly #sockets = new Map<unknown, SocketDecoder>();
  /** Each reply by its id, with the request that it answers. */
  readonly #replies = new Map<string, Round>();
  #unread = 0;

  add(row: Row): void {
    if (row.event === "pending" || !row.request) return;
    holdMemoryDownAfter(row.request.body ?? "");
    if (row.frames) return this.#addFrames(row);
    const wire = wireOf(row.request, row.response);
    if (!wire) {
      const fetched = decodeFetched(row);
      const queued = fetched?.id ? this.#replies.get(fetched.id) : undefined;
      if (queued?.reply?.finish === "queued") queued.reply = fetched;
      else if (
        row.request.method === "POST" && !/count.?tokens|input_tokens|\/show$/i.test(row.request.url ?? "")
      ) {
        this.#unread++;
      }
      return;
    }
    if (!this.#stored.has(wire)) this.#stored.set(wire, wire.storedHistory?.());
    const request = this.#stored.get(wire)?.(row.request, row.response) ?? row.request;
    this.#addRound(decodeRound({ request, response: row.response })!, row);
  }

  /** In the order in which they were asked, without the tries that failed before one that did not. */
  answered(warn: (message: string) => void): AnsweredRound[] {
    const all = this.#rounds.toSorted((a, b) => Date.parse(a.row.at) - Date.parse(b.row.at) || 0);
    const tell = (count: number, what: string): void =>
      void (count > 0 && warn(`${plural(count, "model request")} ${what}`));
    const isWhole = ({ reply }: Round): boolean =>
      !!reply?.finish && reply.finish !== "queued" && !reply.error;
    const isRetried = ({ messages }: Round, at: number): boolean =>
      all.slice(at + 1).some(({ round }) => isDeepStrictEqual(round.messages, messages));
    const kept = all.filter(({ round }, at) => isWhole(round) || !isRetried(round, at));
    const replayable = kept.flatMap(({ round, row }) => {
      const { reply } = round;
      if (
        row.request?.omitted || round.messages.length === 0 || reply?.error?.message.includes(RECORDING_MISS)
      ) return [];
      const isRefusal = reply?.error !== undefined && !row.cut;
      // A program may end before its request for a title is answered, and in the next run get that far.
      if (!isWhole(round) && !isRefusal && !isBackgroundJob({ round, row } as ModelExchange)) return [];
      const given = isWhole(round) || isRefusal ? reply! : { ...emptyReply(), text: reply?.text ?? "" };
      const [headers, userTextOmitted] = [row.request?.headers, row.user_text_omitted];
      return [{ round: { ...round, reply: given }, headers, userTextOmitted }];
    });
    const count = (test: (one: AnsweredRound) => unknown): number => replayable.filter(test).length;
    tell(kept.length - replayable.length, "had no whole reply, and cannot be replayed.");
    tell(this.#unread, "went to an API that the mock model does not speak, and cannot be replayed.");
    tell(count(({ round }) => round.reply.error), "got an error, which the replay gives again.");
    tell(
      count(({ round: { reply } }) => reply.media || reply.hosted),
      "got media, or steps that the provider ran by itself. Only the text and the calls are kept.",
    );
    tell(
      count(({ userTextOmitted }) => userTextOmitted),
      "had the user's text left out, so any text will match.",
    );
    return replayable;
  }

  #addFrames(row: Row): void {
    const key = row.debug?.session_id ?? row;
    const decoder = this.#sockets.get(key) ?? socketWireNamed(row.event)?.decoder(row.request?.url);
    if (!decoder || !row.event.startsWith("responses")) return void this.#unread++;
    this.#sockets.set(key, decoder);
    for (const round of row.frames!.flatMap((frame) => decoder.feed(frame, frame.ms))) {
      this.#addRound(round, row);
    }
  }

  #addRound(round: Round, row: Row): void {
    const earlier = round.continues ? this.#replies.get(round.continues) : undefined;
    if (earlier?.reply) {
      const { text, calls } = earlier.reply;
      const history = earlier.messages.filter(({ role }) => role !== "system");
      round.messages = [...history, { role: "assistant", text, calls, media: 0 }, ...round.messages];
    }
    if (round.reply?.id) this.#replies.set(round.reply.id, round);
    // Each request repeats the history, so only what is new in it is kept.
    const last = this.#rounds.at(-1)?.round;
    if (last) shareRepeats(round, last);
    const { v, at, event, cut, user_text_omitted, request: { headers, omitted } = {} } = row;
    this.#rounds.push({
      round,
      row: { v, at, event, cut, user_text_omitted, request: { headers, omitted } },
    });
  }
}
