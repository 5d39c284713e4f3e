import { STATUS_CODES } from "node:http";
import { html } from "hono/html";
import type { Row } from "../../../../trace/row.ts";
import type { Reply } from "../../../../trace/wires/round.ts";
import type { Html } from "../../shell.ts";
import type { Clue } from "./evidence.ts";
import type { Hop } from "./hop.ts";
import { indented, marked, spansIn } from "./marked.ts";
import { count, duration } from "./times.ts";

/** The request and reply of one row as they were on the wire. `room` is how many characters each may take. */
export function rawHop(hop: Hop, room: number, origin?: string): Html {
  const { row, place: { position }, clues, request, reply, party } = hop;
  const findings = new Map(clues.map(({ id, tone }) => [id, tone]));
  const pane = (side: Clue["side"], title: string): Html => {
    const own = clues.filter((clue) => clue.side === side && clue.tone === clues[0]!.tone);
    const text = side === "request" ? requestText(row) : replyText(row);
    const spans = spansIn(text, own);
    const firstLine = text.length > 0 ? `${text}\n`.indexOf("\n") : 0;
    // Where the evidence is something missing, the first line stands for the message.
    if (own.length > 0 && (spans.length === 0 || /^HTTP [3-5]/.test(text))) spans.unshift([0, firstLine]);
    const joined = side === "reply" && hop.round?.stream && hop.round.reply &&
      joinedReply(hop.round.reply, own, room);
    return html`
      <div class="pane ${own[0]?.tone}">
        ${joined &&
          html`<h3>The reply's stream, joined</h3>${block(joined, `Row ${position}: joined reply`)}`}
        <h3>${title}</h3>
        ${block(marked(text, spans, room), `Row ${position}: ${title}`)}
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

function requestText(row: Row): string {
  const { request } = row;
  // An observation, or a row of the Python lab, has only its fields.
  if (!request) return row.frames ? framesFrom("client", row) : indented(JSON.stringify(row));
  const line = request.method && `${request.method} ${request.url ?? ""}`;
  return message(line, request, framesFrom("client", row));
}

function replyText(row: Row): string {
  const { response = {}, cut, error } = row;
  const line = response.status && `HTTP ${response.status} ${STATUS_CODES[response.status] ?? ""}`;
  const text = message(line, response, framesFrom("server", row));
  const note = row.event === "pending"
    ? "No reply yet."
    : cut || !text
    ? error ?? "Nothing was recorded."
    : "";
  return [text, note && `[${note}]`].filter(Boolean).join("\n\n");
}

function message(
  line: string | number | undefined,
  wire: NonNullable<Row["response"]>,
  frames: string,
): string {
  const headers = Object.entries(wire.headers ?? {}).map(([name, value]) => `${name}: ${value}`);
  const omitted = wire.omitted && `[${count(wire.omitted)} more characters or bytes were not recorded.]`;
  const head = [line, ...headers].filter(Boolean).join("\n");
  return [head, indented(wire.body ?? "").trimEnd(), frames, omitted].filter(Boolean).join("\n\n");
}

function framesFrom(sender: "client" | "server", { frames = [] }: Row): string {
  return frames.filter(({ from }) => from === sender)
    .map(({ ms, text = "[binary]" }) => `[${duration(ms)}] ${text}`).join("\n\n");
}

function joinedReply({ reasoning, text, calls }: Reply, clues: Clue[], room: number): Html | undefined {
  const parts = [
    ...reasoning ? [["reasoning", reasoning], ["", "\n\n"]] : [],
    ...text ? [["content", text], ["", "\n"]] : [],
    ...calls.flatMap((call) => [["name", call.name], ["", " "], ["arguments", call.arguments], ["", "\n"]]),
  ] as [field: string, text: string][];
  let joined = "";
  const spans: [number, number][] = [];
  for (const [field, part] of parts) {
    const isClue = part !== "" && clues.some(({ fields }) => fields.includes(field));
    if (isClue) spans.push([joined.length, joined.length + part.length]);
    joined += part;
  }
  return joined ? marked(joined.trimEnd(), spans, room) : undefined;
}
