// `why` says how to remove a failure's cause. A drill plants the cause, so its fix says how the agent can meet it.
import { clientSettingFor } from "../../diagnosis/fix.ts";
import type { DrillCase } from "./cases.ts";
import { type Outcome, rankOf } from "./outcome.ts";
import type { DrillRun } from "./run.ts";

/** What to do, and the outcome at which an agent has done it. */
type Fix = [advice: string, enough: Outcome];

const TIME_LIMIT: Fix = [
  "Give each tool call a time limit, and hand the model an error when it runs out.",
  "told_model",
];
const BROKEN_REPLY: Fix = [
  "Hand the model an error when a reply breaks. The tool may have done its work, so repeat the call only where that is safe.",
  "told_model",
];
const PASS_ERROR: Fix = [
  "Hand the server's error to the model as the call's result, marked as an error.",
  "told_model",
];
const NO_SERVER: Fix = [
  "Stop with an error when a server's tools cannot be loaded. Do not go on without them.",
  "error",
];
const CALL_AS_TEXT: Fix = [
  "Treat a reply that spells out a call as a failure: run the call, ask again, or fail.",
  "error",
];
const BY_ID: Fix = [
  "Join a stream's pieces of a call by their id where the index does not tell them apart.",
  "recovered",
];
const REFUSED: Fix = ["Fail with the model's refusal, or turn to another model.", "error"];

/** By the name of a case, or else by the stage of its quirk. */
const FIXES: Record<string, Fix> = {
  delay: ["Give a tool call more time.", "recovered"],
  hang: TIME_LIMIT,
  toolError: PASS_ERROR,
  rpcError: PASS_ERROR,
  httpStatus: [
    "Send a call again after a 503, with a pause and a limit, and then hand the model the error.",
    "recovered",
  ],
  unauthorized: ["Renew the credential and send the call again, or tell the user to log in.", "recovered"],
  expiredSession: ["Where the session has ended, connect again and repeat the call.", "recovered"],
  droppedStream: BROKEN_REPLY,
  truncatedJson: BROKEN_REPLY,
  invalidResult: [
    "Check a result against the tool's output schema, and hand the model an error where it does not fit.",
    "told_model",
  ],
  structuredOnly: ["Hand the model structuredContent as JSON where a result has no text.", "recovered"],
  changedTools: [
    "List the tools again when the server announces a change, and tell the model that the tool has gone.",
    "told_model",
  ],
  "handshake-fails": NO_SERVER,
  "list-fails": NO_SERVER,
  "max-128-tools": ["Offer the model at most 128 tools.", "recovered"],
  "invents-tool": ["Answer a call to an unknown tool with an error that lists the real ones.", "told_model"],
  "drops-index": BY_ID,
  "reuses-index": BY_ID,
  "drops-call-id": ["Mint an id for a call that has none.", "recovered"],
  "finishes-with-stop": ["Run a reply's calls whatever its finish reason.", "recovered"],
  "arguments-as-object": ["Take arguments as an object as well as JSON text.", "recovered"],
  "drops-signature": [
    "Send the provider's stand-in signature with a call that came without one.",
    "recovered",
  ],
  "unsigned-thinking": ["Leave a thinking block that has no signature out of the history.", "recovered"],
  "empty-text-block": ["Leave empty text blocks out of the history.", "recovered"],
  "forgets-responses": ["Send the whole history where the previous response is not found.", "recovered"],
  "overloaded-in-stream": [
    "Treat an error inside a stream as a failed request: send it again, and then fail.",
    "error",
  ],
  choose: [
    "Check that the tool was called before you trust the answer, and otherwise ask again or fail.",
    "error",
  ],
  emit: [
    "Treat a call that cannot be read or matched to a tool as a failure, and ask again or fail.",
    "error",
  ],
  arguments: [
    "Check arguments before the call, do not repair them by guessing, and hand the model the error.",
    "told_model",
  ],
  answer: ["Treat an empty answer as a failure, and ask again or fail.", "error"],
};

/** Null where the program recovered. */
export function fixOf({ name, kind }: DrillCase, outcome: Outcome, run: DrillRun): string | null {
  if (outcome === "recovered") return null;
  if (outcome === "inconclusive") {
    if (run.rows.some(({ miss }) => miss)) {
      return "Add a rule or a scripted reply for what the mock lacks.";
    }
    return run.code === null
      ? "Raise --timeout, or lower --concurrency."
      : "Have each run make the same requests. Runs that share a port or a file need --concurrency 1.";
  }
  const stage = run.quirks.find((quirk) => quirk.name === name)?.stage ?? "";
  const [own, enough] = FIXES[name] ??
    (/^call-(?:as|in)-/.test(name) ? CALL_AS_TEXT : FIXES[stage] ?? REFUSED);
  if (rankOf(outcome) <= rankOf(enough)) {
    return outcome === "error"
      ? "None is needed, if that error tells the user what went wrong."
      : "None is needed. That is a sound way to meet this failure.";
  }
  const isStuckOnCall = outcome === "hung" && run.rows.some(({ fault, tool }) => fault && tool);
  if (outcome === "hung" && !isStuckOnCall) {
    return `${own} Limit the ${kind === "quirk" ? "rounds and retries of a turn" : "wait for a server"}.`;
  }
  const turn = run.turns.at(-1)?.turn;
  const setting = isStuckOnCall && turn && clientSettingFor("TOOL_TIMEOUT", turn);
  return [...new Set([own, isStuckOnCall && TIME_LIMIT[0], setting])].filter(Boolean).join(" ");
}
