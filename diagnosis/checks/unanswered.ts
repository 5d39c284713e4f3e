import { asObject, spelled } from "../../base/json.ts";
import { messagesIn } from "../../trace/mcp-messages.ts";
import { ANTIPATTERNS } from "../catalog/antipatterns.ts";
import { cite, type Finding } from "../finding.ts";
import { bufferingSign } from "../turns/buffering.ts";
import { isHalfMessage, isStdio, type ServerRequest, spoilsReply } from "../turns/server-messages.ts";
import { exitFinding, lastWords, noiseFinding, unflushedReply, wasStopped } from "../turns/stdio-failures.ts";
import { secondsOf } from "../turns/timed-row.ts";
import type { Sent } from "../turns/turn.ts";

/** Why a call failed, where the rest of its connection shows more than its own row. */
export function causeOnConnection(sent: Sent): Finding | undefined {
  return unansweredRequest(sent) ?? (isStdio(sent) ? onStdio(sent) : undefined) ?? abandoned(sent);
}

function unansweredRequest(sent: Sent): Finding | undefined {
  const { requests, answers } = sent.connection.heard;
  const end = sent.pending ? Infinity : sent.end;
  const isDuring = ({ timed, method }: ServerRequest): boolean => {
    if (timed.event === "tools/call") return timed.row.debug?.request_id === sent.row.debug?.request_id;
    // Servers ask for roots on their own account too, as a session opens.
    return timed.start <= end && (method === "roots/list" ? timed.start : timed.end) >= sent.start;
  };
  for (const { id, method, message, timed } of requests.filter(isDuring)) {
    const answer = answers.find(({ row, start }) =>
      row.debug?.request_id === id && start >= timed.start && start <= end
    );
    const { error } = messagesIn(answer?.row.request?.body)[0] ?? {};
    // A reply shows that the tool did not wait for a request on another stream.
    if (answer ? !error : sent.reply && !sent.cancelled && timed.event !== "tools/call") continue;
    const fate = answer ? `refused it: ${cite(spelled(asObject(error).message))}` : "did not answer it";
    const feature = method.split("/")[0];
    return {
      id: "INPUT_NOT_GIVEN",
      detail: `${sent.row.tool} sent ${method}${
        message ? ` (${cite(message, 80)})` : ""
      }, and the client ${fate}.`,
      places: [timed.place, ...answer ? [answer.place] : []],
      fix:
        `Have the client answer ${feature} requests while it waits for a call, or not declare the ${feature} capability. Or let the tool take the input as an argument.`,
    };
  }
}

function onStdio(sent: Sent): Finding | undefined {
  const { row, place, connection: { heard } } = sent;
  if (sent.reply) return;
  const spoiled = heard.noise.find((line) =>
    spoilsReply(line) && line.start >= sent.start && (sent.pending || line.start <= sent.end)
  );
  // A line that opens as a message and is the server's last is a reply that its exit cut short.
  const isCutShort = spoiled !== undefined && row.cut === "server_closed" && isHalfMessage(spoiled);
  if (spoiled && !isCutShort) {
    const noise = noiseFinding(spoiled, ` That spoiled the reply to ${row.tool}.`);
    return { ...noise, id: "REPLY_BROKEN", fix: ANTIPATTERNS.STDOUT_NOISE.fix };
  }
  if (wasStopped(sent)) {
    const detail = `${row.tool} had not answered when the server was stopped, after ${secondsOf(sent)}.`;
    return { id: "TOOL_TIMEOUT", detail: detail + lastWords(sent), places: [place] };
  }
  if (row.cut !== "server_closed") return heldBack(sent);
  const exit = exitFinding(sent, "REPLY_BROKEN");
  const fix = row.stderr
    ? "Fix the crash that the server's stderr shows."
    : isCutShort
    ? "Find why the server exits, and have it finish writing to stdout before it does."
    : undefined;
  return { ...exit, detail: `${row.tool} got ${isCutShort ? "half a" : "no"} reply. ${exit.detail}`, fix };
}

/** A reply that came only as the server ended is in the capture, and never reached the client. */
export function heldBack(sent: Sent): Finding | undefined {
  const late = unflushedReply(sent, sent.connection.heard);
  if (!late) return;
  const detail = `The reply to ${sent.row.tool} came only as the server ended, after the client had waited ${
    secondsOf(sent)
  }.`;
  return { id: "TOOL_TIMEOUT", detail, places: [late.place], fix: ANTIPATTERNS.REPLY_NOT_FLUSHED.fix };
}

/** A server closes a call's stream, or fails the call, when the client ends the session or cancels. */
function abandoned(sent: Sent): Finding | undefined {
  const { row, reply, place, connection: { ended = NaN } } = sent;
  if (reply?.result || /"result"/.test(row.response?.body ?? "")) return;
  const endedSession = ended > sent.start && (sent.pending || ended <= sent.end);
  const buffering = row.cut === "server_closed" ? undefined : bufferingSign(sent);
  const confirmed = sent.cancelled && /cancel|abort/i.test(spelled(asObject(reply?.error).message));
  if (!endedSession && !confirmed && !(buffering && (row.cut || sent.cancelled))) return;
  const waited = secondsOf(endedSession ? { start: sent.start, end: ended } : sent);
  const detail = `${row.tool} had not answered when the client ${
    endedSession ? "ended its session" : "gave up"
  }, after ${waited}.`;
  const timeout: Finding = { id: "TOOL_TIMEOUT", detail, places: [place] };
  if (!buffering) return timeout;
  const fix =
    `${ANTIPATTERNS.STREAM_BUFFERED.fix} If the tool itself is slow, raise the client's tool timeout.`;
  return { ...timeout, detail: `${detail} ${buffering}`, fix };
}
