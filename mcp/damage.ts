import type { JsonObject } from "../base/json.ts";
import type { Call } from "./call.ts";
import type { Awaitable } from "./catalog.ts";

/** What a planted fault asks of the transport. Each transport does it in its own way. */
export type Damage =
  /** No reply will come, so send nothing, and end the call when the client goes. */
  | { kind: "silence" }
  /** The reply's HTTP status has to get through, with these headers. */
  | { kind: "status"; headers?: Record<string, string> }
  /** The session has ended, and its streams end with it. */
  | { kind: "expiry" }
  /** Half of the reply, in sound framing. */
  | { kind: "truncate" }
  /** Half of the reply, and then a broken connection. */
  | { kind: "drop" };

/** Stands between each request and its method. It may answer instead, and may set the call's `damage`. */
export type Interceptor = (call: Call, answer: () => Awaitable<JsonObject>) => Promise<JsonObject>;

/** The call whose damage falls on the whole response, which a batch shares. */
export function damagedCall(calls: readonly Call[]): Call | undefined {
  return calls.find(({ damage }) => damage !== undefined && damage.kind !== "silence");
}

/** The first half of the replies' JSON. The calls lose their replies, so that no row claims that one was sent. */
export function halfOfReplies(calls: readonly Call[], batch: boolean): string {
  const replies = calls.flatMap((call) => call.reply ?? []);
  const json = JSON.stringify(batch ? replies : replies[0]);
  for (const call of calls) call.reply = undefined;
  return json.slice(0, json.length / 2).toWellFormed();
}
