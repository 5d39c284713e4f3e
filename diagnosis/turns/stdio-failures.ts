import { spelled } from "../../base/json.ts";
import { messagesIn } from "../../trace/mcp-messages.ts";
import { cite, type Finding } from "../finding.ts";
import { type ServerMessages, spoilsReply } from "./server-messages.ts";
import { replyOf, secondsOf, type TimedRow } from "./timed-row.ts";
import { ANTIPATTERNS } from "../catalog/antipatterns.ts";

/** No client's limit on a handshake is shorter. */
const SLOW_HANDSHAKE_MS = 2000;
const NAMES_A_CAUSE =
  /^\S.*(?:error|exception|fatal|panic|not (?:set|found)|required|missing)|^(?:error|fatal|panic|missing)/i;

/** Why a client got no further than the handshake with a stdio server, where the process shows it. */
export function startFailure(handshake: TimedRow | undefined, heard: ServerMessages): Finding | undefined {
  const { noise, exit } = heard;
  const reply = handshake && replyOf(handshake);
  if (reply?.error) return;
  const spoiled = reply ? undefined : noise.find(spoilsReply);
  if (spoiled) return noiseFinding(spoiled, " That spoiled the reply to the handshake.");
  if (handshake?.row.cut === "server_closed" && !wasStopped(handshake)) {
    return exitFinding(handshake, "HANDSHAKE_FAILED", noise.at(-1));
  }
  const held = handshake && unflushedReply(handshake, heard);
  if (held) {
    const detail =
      `The reply to ${handshake.event} came only as the server ended, after the client had waited ${
        secondsOf(handshake)
      }.`;
    return { id: "REPLY_NOT_FLUSHED", detail, places: [handshake.place, held.place] };
  }
  // A client that went on waiting for the reply was not put off by the noise.
  const waitedOn = handshake !== undefined && !reply && (handshake.pending || !wasQuick(handshake));
  if (noise[0] && !waitedOn && (reply || !exit)) {
    return noiseFinding(noise[0], " The client went no further than the handshake.");
  }
  if (exit) return exitFinding(exit, "MCP_UNREACHABLE", noise.at(-1));
  if (!handshake || handshake.pending || (reply && wasQuick(handshake))) return;
  if (reply && handshake.event !== "initialize") return;
  const detail = reply
    ? `The reply to initialize came after ${secondsOf(handshake)}, and the client went no further.`
    : `${handshake.event} had no answer when the client gave up, after ${secondsOf(handshake)}.${
      lastWords(handshake)
    }`;
  return {
    id: "HANDSHAKE_FAILED",
    detail,
    places: [handshake.place],
    fix: ANTIPATTERNS.REPLY_NOT_FLUSHED.fix,
  };
}

export function noiseFinding({ row, place }: TimedRow, effect = ""): Finding {
  const detail = `The server wrote ${
    cite(row.response?.body, 120)
  } to stdout, which is not JSON-RPC.${effect}`;
  return { id: "STDOUT_NOISE", detail, places: [place] };
}

/** `noise` is the last line on stdout, where some servers say why they stop. */
export function exitFinding(timed: TimedRow, id: Finding["id"], noise?: TimedRow): Finding {
  const said = lastWords(timed) || (noise ? ` On stdout it said ${cite(noise.row.response?.body)}.` : "");
  const fix = said
    ? "Act on what the server said as it exited. A client gives it few environment variables and another working directory, so set both in the client's entry for it."
    : "Run the server's command by hand, with the environment and working directory that the client gives it, and read its stderr.";
  return { id, detail: `${timed.row.error}${said}`, places: [timed.place], fix };
}

/** The row that holds a request's reply, where that came only as the server ended. */
export function unflushedReply({ row }: TimedRow, { unflushed }: ServerMessages): TimedRow | undefined {
  return unflushed.find((late) =>
    messagesIn(late.row.response?.body).some(({ id, result }) =>
      result && spelled(id) === row.debug?.request_id
    )
  );
}

/** These are the signals by which a client ends its server. */
export function wasStopped({ row }: TimedRow): boolean {
  return /^The server was ended by SIG(?:TERM|INT) /.test(row.error ?? "");
}

/** The line of stderr that names a cause, which a stack trace often follows. Else its end. */
export function lastWords({ row }: TimedRow): string {
  const lines = row.stderr?.split("\n");
  if (!lines) return "";
  const cause = lines.findLast((line) => NAMES_A_CAUSE.test(line)) ?? lines.slice(-3).join(" ");
  return ` On stderr it said ${cite(cause, 400)}.`;
}

function wasQuick({ start, end }: TimedRow): boolean {
  return !(end - start >= SLOW_HANDSHAKE_MS);
}
