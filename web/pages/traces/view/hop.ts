import { asArray, asObject, asString } from "../../../../base/json.ts";
import { oneLine } from "../../../../base/text.ts";
import type { Ask } from "../../../../trace/diagnosis/turns/asks.ts";
import { replyOf, type Step, stepOf } from "../../../../trace/diagnosis/turns/step.ts";
import { payloadOf } from "../../../../trace/mcp-messages.ts";
import type { LoadedTurn } from "../index/load-turn.ts";
import { stepsOf } from "../index/turn-id.ts";
import { type Clue, cluesIn } from "./evidence.ts";
import { count } from "./times.ts";

/** One message, in a few words. */
export interface Gist {
  name: string;
  note?: string;
}

/** One exchange of a turn. */
export interface Hop extends Step {
  party: "model" | "server";
  round?: Ask["round"];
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
  const own = Map.groupBy(stepsOf(loaded.turn), ({ place }) => place.position);
  const ended = new Set(loaded.entries.flatMap(({ row }) => row.event === "pending" ? [] : [row.id]));
  return loaded.entries.flatMap((entry) => {
    const { row, position } = entry;
    const steps: (Step | Ask)[] | undefined = own.get(position);
    if (!steps && row.event === "pending" && ended.has(row.id)) return [];
    return (steps ?? [stepOf(entry)]).map((step): Hop => ({
      ...step,
      party: row.wire === "model" ? "model" : "server",
      ..."round" in step ? modelGists(step as Ask) : serverGists(step),
      clues: cluesIn(loaded, row, position),
      isOwn: steps !== undefined,
    }));
  }).sort((a, b) => a.start - b.start || 0);
}

function modelGists(ask: Ask): Pick<Hop, "request" | "reply"> {
  const { messages, tools, reply } = ask.round;
  const last = messages.at(-1);
  const results = messages.length - 1 - messages.findLastIndex(({ role }) => role !== "tool");
  const offer = tools.length > 0 ? count(tools.length, "tool") : "no tools";
  const request = gist(`${results > 0 ? count(results, "result") : "prompt"} + ${offer}`, last?.text);
  if (!reply || ask.pending) return { request, reply: noReply(ask) };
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

function serverGists(step: Step): Pick<Hop, "request" | "reply"> {
  const { row, event, pending } = step;
  const { status = 200 } = row.response ?? {};
  const request = gist(event, row.tool === undefined ? undefined : `${row.tool} ${textOf(row.arguments)}`);
  if (pending || row.cut === "client_closed" || row.cut === "unreachable") {
    return { request, reply: noReply(step) };
  }
  if (row.outcome === "error") {
    return { request, reply: gist(status < 300 ? "error" : `HTTP ${status}`, row.error) };
  }
  if (event.startsWith("notifications/") || row.wire !== "mcp") return { request };
  const result = asObject(replyOf(step)?.result);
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

function noReply({ row, pending }: Step): Hop["reply"] {
  return { ...gist(pending ? "no reply yet" : "no reply", row.error), isMissing: true };
}

function gist(name: string, note?: string): Gist {
  return { name: oneLine(name, 60), note: note && oneLine(note, MAX_NOTE) };
}

function textOf(value: unknown): string {
  return asString(value) ?? JSON.stringify(value) ?? "";
}
