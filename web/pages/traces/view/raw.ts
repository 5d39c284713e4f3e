import { STATUS_CODES } from "node:http";
import { html } from "hono/html";
import { isSameCall } from "../../../../diagnosis/turns/link.ts";
import { timedRowOf } from "../../../../diagnosis/turns/timed-row.ts";
import type { Row } from "../../../../trace/row.ts";
import type { Reply, ToolCall } from "../../../../wires/round.ts";
import type { Html } from "../../shell.ts";
import type { Clue } from "./evidence.ts";
import type { Hop } from "./hop.ts";
import { indented, marked } from "./marked.ts";
import { type MessagePart, ShownMessage, type Span } from "./members.ts";
import type { ReplyPart } from "./reply-marks.ts";
import { count, duration } from "./times.ts";

/** The request and reply of one row as they were on the wire. `room` is how many characters each may take. */
export function rawHop(hop: Hop, room: number, origin?: string): Html {
  const { row, place: { position }, clues, request, reply, party } = hop;
  const findings = new Map(clues.map(({ id, tone }) => [id, tone]));
  const pane = (side: Clue["side"], title: string): Html => {
    const own = clues.filter((clue) => clue.side === side && clue.tone === clues[0]!.tone);
    const parts = (side === "request" ? requestParts(row) : replyParts(row)).filter(({ text }) => text);
    const message = new ShownMessage(parts, timedRowOf({ row, ...hop.place }).start);
    const spans = own.flatMap(({ locate }) => locate(message));
    const round = own[0]?.round ?? hop.round;
    const joined = side === "reply" && round?.stream && round.reply && joinedReply(round.reply, own, room);
    return html`
      <div class="pane ${own[0]?.tone}">
        ${joined &&
          html`<h3>The reply's stream, joined</h3>${block(joined, `Row ${position}: joined reply`)}`}
        <h3>${title}</h3>
        ${block(marked(message.text, spans, room), `Row ${position}: ${title}`)}
      </div>
    `;
  };
  return html`
    <details class="hop" id="row-${position}" ${clues[0]?.tone === "bad" && "open"}>
      <summary>
        <span class="hint">row ${position}</span>
        <span class="grow"><b>${hop.event}</b> <span class="muted">${row.tool ??
          (party === "model" && request.name)} ${reply && `→ ${reply.name}`}</span></span>
        ${[...findings].map(([id, tone]) =>
          html`<span class="badge ${tone}">${tone === "bad" ? "evidence" : id}</span>`
        )}
        <span class="hint">${duration(row.duration_ms)}</span>
      </summary>
      ${origin && html`<p class="hint origin">From ${origin}</p>`}
      <div class="panes">${pane("request", "Request")}${pane("reply", "Reply")}</div>
    </details>
  `;
}

function block(content: Html, label: string): Html {
  return html`<pre tabindex="0" role="group" aria-label="${label}">${content}</pre>`;
}

function requestParts(row: Row): MessagePart[] {
  const { request } = row;
  // An observation, or a row of the Python lab, has only its fields.
  if (!request && !row.frames) return [{ kind: "body", text: indented(JSON.stringify(row)) }];
  const line = request?.method && `${request.method} ${request.url ?? ""}`;
  return partsOf(line, request ?? {}, framesFrom("client", row));
}

function replyParts(row: Row): MessagePart[] {
  const { response = {}, cut, error } = row;
  const line = response.status && `HTTP ${response.status} ${STATUS_CODES[response.status] ?? ""}`;
  const parts = partsOf(line, response, framesFrom("server", row));
  const note = row.event === "pending"
    ? "No reply yet."
    : cut || parts.every(({ text }) => !text)
    ? error ?? "Nothing was recorded."
    : "";
  return [...parts, { kind: "note", text: note && `[${note}]` }];
}

function partsOf(
  line: string | number | undefined,
  { headers = {}, body = "", omitted }: NonNullable<Row["response"]>,
  frames: MessagePart[],
): MessagePart[] {
  const head = [line, ...Object.entries(headers).map(([name, value]) => `${name}: ${value}`)];
  return [
    { kind: "head", text: head.filter(Boolean).join("\n") },
    { kind: "body", text: indented(body).trimEnd() },
    ...frames,
    {
      kind: "omission",
      text: omitted ? `[${count(omitted)} more characters or bytes were not recorded.]` : "",
    },
  ];
}

function framesFrom(sender: "client" | "server", { frames = [] }: Row): MessagePart[] {
  return frames.filter(({ from }) => from === sender)
    .map(({ ms, text = "[binary]" }) => ({ kind: "frame", text: `[${duration(ms)}] ${text}`, ms }));
}

function joinedReply({ reasoning, text, calls }: Reply, clues: Clue[], room: number): Html | undefined {
  let joined = "";
  const spans: Span[] = [];
  const add = (part: ReplyPart, content: string, after: string, call?: ToolCall): void => {
    const isClue = clues.some((clue) =>
      clue.parts.includes(part) && (!call || !clue.call || isSameCall(call, clue.call))
    );
    if (isClue && content) spans.push([joined.length, joined.length + content.length]);
    joined += content + after;
  };
  if (reasoning) add("reasoning", reasoning, "\n\n");
  if (text) add("text", text, "\n");
  for (const call of calls) {
    add("name", call.name, " ", call);
    add("arguments", call.arguments, "\n", call);
  }
  return joined ? marked(joined.trimEnd(), spans, room) : undefined;
}
