import { asArray, asObject, asString } from "../../../../base/json.ts";
import { oneLine } from "../../../../base/text.ts";
import type { ModelExchange } from "../../../../diagnosis/turns/exchanges.ts";
import { replyOf, type TimedRow, timedRowOf } from "../../../../diagnosis/turns/timed-row.ts";
import { payloadOf } from "../../../../trace/mcp-messages.ts";
import type { LoadedTurn } from "../index/load-turn.ts";
import { timedRowsOf } from "../index/turn-id.ts";
import { type Clue, cluesIn } from "./evidence.ts";
import { count } from "./times.ts";

/** One message, in a few words. */
export interface Gist {
  name: string;
  note?: string;
}

/** One exchange of a turn. */
export interface Hop extends TimedRow {
  party: "model" | "server";
  round?: ModelExchange["round"];
  request: Gist;
  /** Absent for a notification. */
  reply?: Gist & { isMissing?: boolean };
  clues: Clue[];
  /** It is the turn's own, and no handshake or listing that other turns may share. */
  isOwn: boolean;
}

const MAX_NOTE = 160;

/** In the order of their starts. A row of a socket gives a hop for each round of the turn that ended in it. */
export function hopsOf(loaded: LoadedTurn): Hop[] {
  const own = Map.groupBy(timedRowsOf(loaded.turn), ({ place }) => place.position);
  const ended = new Set(loaded.entries.flatMap(({ row }) => row.event === "pending" ? [] : [row.id]));
  return loaded.entries.flatMap((entry) => {
    const { row, position } = entry;
    const timedRows: (TimedRow | ModelExchange)[] | undefined = own.get(position);
    if (!timedRows && row.event === "pending" && ended.has(row.id)) return [];
    return (timedRows ?? [timedRowOf(entry)]).map((timed): Hop => ({
      ...timed,
      party: row.wire === "model" ? "model" : "server",
      ..."round" in timed ? modelGists(timed as ModelExchange) : serverGists(timed),
      clues: cluesIn(loaded, row, position),
      isOwn: timedRows !== undefined,
    }));
  }).sort((a, b) => a.start - b.start || 0);
}

function modelGists(exchange: ModelExchange): Pick<Hop, "request" | "reply"> {
  const { messages, tools, reply } = exchange.round;
  const last = messages.at(-1);
  const results = messages.length - 1 - messages.findLastIndex(({ role }) => role !== "tool");
  const offer = tools.length > 0 ? count(tools.length, "tool") : "no tools";
  const request = gist(`${results > 0 ? count(results, "result") : "prompt"} + ${offer}`, last?.text);
  if (!reply || exchange.pending) return { request, reply: noReply(exchange) };
  const { calls, text, reasoning, error } = reply;
  if (error) return { request, reply: gist(error.status ? `HTTP ${error.status}` : "error", error.message) };
  if (calls.length > 0) {
    const shown = calls.slice(0, 3).map((call) => `${call.name} ${call.arguments}`).join(", ");
    return { request, reply: gist(count(calls.length, "call"), shown) };
  }
  return {
    request,
    reply: gist(text ? "text" : reasoning ? "reasoning alone" : "no text", text || reasoning),
  };
}

function serverGists(timed: TimedRow): Pick<Hop, "request" | "reply"> {
  const { row, event, pending } = timed;
  const { status = 200 } = row.response ?? {};
  const request = gist(event, row.tool === undefined ? undefined : `${row.tool} ${textOf(row.arguments)}`);
  if (pending || row.cut === "client_closed" || row.cut === "unreachable") {
    return { request, reply: noReply(timed) };
  }
  if (row.outcome === "error") {
    return { request, reply: gist(status < 300 ? "error" : `HTTP ${status}`, row.error) };
  }
  if (event.startsWith("notifications/") || row.wire !== "mcp") return { request };
  const result = asObject(replyOf(timed)?.result);
  if (Array.isArray(result.tools)) {
    const names = result.tools.slice(0, 20).map((tool) => asString(asObject(tool).name)).join(", ");
    return {
      request,
      reply: gist(count(result.tools.length, "tool") + (result.nextCursor ? ", and more" : ""), names),
    };
  }
  if (event === "tools/call") {
    return { request, reply: gist("result", textOf(row.result ?? payloadOf(result))) };
  }
  return {
    request,
    reply: gist(
      "ok",
      asString(result.protocolVersion) ?? asArray(result.supportedVersions).filter(asString).join(", "),
    ),
  };
}

function noReply({ row, pending }: TimedRow): Hop["reply"] {
  return { ...gist(pending ? "no reply yet" : "no reply", row.error), isMissing: true };
}

function gist(name: string, note?: string): Gist {
  return { name: oneLine(name, 60), note: note && oneLine(note, MAX_NOTE) };
}

function textOf(value: unknown): string {
  return asString(value) ?? JSON.stringify(value) ?? "";
}
