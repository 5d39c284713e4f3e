// `why` says how to remove a failure's cause. A drill plants the cause, so its fix says how the agent can meet it.
import { clientSettingFor } from "../../diagnosis/fix.ts";
import type { DrillCase } from "./cases.ts";
import type { Outcome } from "./outcome.ts";
import type { DrillRun } from "./run.ts";

const GIVE_UP_A_CALL = "Give each tool call a time limit, and hand the model an error when it runs out.";
const BROKEN_REPLY =
  "Fail a call as soon as its reply breaks. The tool may have done its work, so repeat it only where that is safe.";
const PASS_ERROR = "Hand the server's error to the model as the call's result, marked as an error.";
const NO_SERVER =
  "Stop, or tell the user, when a server's tools cannot be loaded. Do not go on without them.";
const NO_CALL =
  "Check that the tool was called before you trust the answer, and otherwise ask again or fail.";
const CALL_AS_TEXT = "Treat a reply that spells out a call as a failure: run the call, ask again, or fail.";
const BY_ID = "Join a stream's pieces of a call by their id where the index does not tell them apart.";
const REFUSED = "Report the model's refusal, or turn to another model.";

/** By the name of a case, or else by the stage of its quirk. */
const FIXES: Record<string, string> = {
  delay: "Give a tool call more time.",
  hang: GIVE_UP_A_CALL,
  toolError: PASS_ERROR,
  rpcError: PASS_ERROR,
  httpStatus: "Send a call again after a 503, with a pause and a limit, and then hand the model the error.",
  unauthorized: "Renew the credential and send the call again, or tell the user to log in.",
  expiredSession: "After a 404, connect again and repeat the call.",
  droppedStream: BROKEN_REPLY,
  truncatedJson: BROKEN_REPLY,
  invalidResult:
    "Check a result against the tool's output schema, and hand the model an error where it does not fit.",
  structuredOnly: "Hand the model structuredContent as JSON where a result has no text.",
  changedTools:
    "List the tools again when the server announces a change, and tell the model that the tool has gone.",
  "handshake-fails": NO_SERVER,
  "list-fails": NO_SERVER,
  "max-128-tools": "Offer the model at most 128 tools.",
  "invents-tool": "Answer a call to an unknown tool with an error that lists the real ones.",
  "drops-index": BY_ID,
  "reuses-index": BY_ID,
  "drops-call-id": "Mint an id for a call that has none.",
  "finishes-with-stop": "Run a reply's calls whatever its finish reason.",
  "arguments-as-object": "Take arguments as an object as well as JSON text.",
  "drops-signature": "Send the provider's stand-in signature with a call that came without one.",
  "unsigned-thinking": "Leave a thinking block that has no signature out of the history.",
  "empty-text-block": "Leave empty text blocks out of the history.",
  "forgets-responses": "Send the whole history where the previous response is not found.",
  "overloaded-in-stream": "Treat an error inside a stream as a failed request, and send it again.",
  offer: REFUSED,
  choose: NO_CALL,
  emit: "Treat a reply whose call cannot be read or matched to a tool as a failure, and ask again or fail.",
  arguments: "Check arguments before the call, do not repair them by guessing, and hand the model the error.",
  answer: "Treat an empty answer as a failure, and ask again or fail.",
};

/** Null where the program recovered. */
export function fixOf({ name, kind }: DrillCase, outcome: Outcome, run: DrillRun): string | null {
  if (outcome === "recovered") return null;
  if (outcome === "inconclusive") {
    return run.code === null
      ? "Raise --timeout, or lower --concurrency."
      : "Have each run make the same requests. Runs that share a port or a file need --concurrency 1.";
  }
  const stage = run.quirks.find((quirk) => quirk.name === name)?.stage ?? "";
  const own = FIXES[name] ?? (/^call-(?:as|in)-/.test(name) ? CALL_AS_TEXT : FIXES[stage] ?? REFUSED);
  const isStuckOnCall = outcome === "hung" && run.rows.some(({ fault, tool }) => fault && tool);
  if (outcome === "hung" && !isStuckOnCall) {
    return `${own} Limit the ${kind === "quirk" ? "rounds and retries of a turn" : "wait for a server"}.`;
  }
  const turn = run.turns.at(-1)?.turn;
  const setting = isStuckOnCall && turn && clientSettingFor("TOOL_TIMEOUT", turn);
  return [...new Set([own, isStuckOnCall && GIVE_UP_A_CALL, setting])].filter(Boolean).join(" ");
}
