import { asObject, isObject } from "../../base/json.ts";
import { parseCaptured } from "../../base/captured.ts";
import { cite, type Finding } from "../finding.ts";
import { changeIn } from "../signs/argument-changes.ts";
import { isSameCall } from "../turns/link.ts";
import { listedAs, type Turn } from "../turns/turn.ts";
import { saysUnknownTool } from "./tool-errors.ts";
import { succeeded, toolOf, type TrackedCall } from "./tracked-call.ts";
import { readsAsError } from "../signs/failures.ts";
import { plainText } from "../signs/coverage.ts";
import { garblingIn } from "../signs/garbled-text.ts";
import { ROUNDING_FIX, roundingIn } from "../signs/rounded-numbers.ts";
import { exitFinding } from "../turns/stdio-failures.ts";
import { wrongServer } from "./wrong-server.ts";
import { reasonNotSent } from "./indirect.ts";

/** Whether the client sent the model's call to the server that has the tool. `all` are the turn's calls. */
export function checkDispatch(turn: Turn, tracked: TrackedCall, all: TrackedCall[]): Finding[] {
  const { call, sent, listed, message, places } = tracked;
  if (sent) {
    return [
      misrouted(turn, tracked) ?? wrongServer(tracked),
      rounded(tracked) ?? changed(tracked),
      repeated(tracked),
    ].filter((finding) => finding !== undefined);
  }
  if (!listed) return [];
  const { exit } = listedAs(turn, call.name)?.server.connection.heard ?? {};
  if (exit && exit.start < (tracked.next?.exchange.start ?? tracked.step.exchange.end)) {
    return [exitFinding(exit, "MCP_UNREACHABLE")];
  }
  const reason = reasonNotSent(tracked);
  if (reason) return [reason];
  const twinRan = all.some((other) => other.executed && isSameCall(other.call, call));
  const told = message ? ` It told the model ${cite(message.text, 160)}.` : "";
  const detail = `The model called ${call.name}, and no tools/call for it followed.${told}`;
  return [{
    id: "MCP_NOT_CALLED",
    detail,
    places,
    coped: twinRan && message !== undefined && !readsAsError(message.text),
  }];
}

function misrouted(turn: Turn, { call, sent, executed, places }: TrackedCall): Finding | undefined {
  const listed = listedAs(turn, call.name);
  if (!listed || executed || !saysUnknownTool(sent!)) return;
  const [wanted, got] = [listed.server.connection.server, sent!.connection.server];
  if (sent!.row.tool !== listed.tool.name) {
    const detail = `The server listed ${cite(listed.tool.name)}, and the client called ${
      cite(sent!.row.tool)
    }.`;
    return { id: "CALL_MISROUTED", detail, places };
  }
  const isListedThere = turn.servers.some(({ connection, listing }) =>
    connection.server === got && listing?.tools?.some(({ name }) => name === listed.tool.name)
  );
  if (isListedThere) return;
  return {
    id: "CALL_MISROUTED",
    detail: `${wanted} listed ${cite(listed.tool.name)}, and the call went to ${got}.`,
    places,
  };
}

function rounded(tracked: TrackedCall): Finding | undefined {
  const { call, sent, step, places } = tracked;
  // The row of a batch holds its message as the lab wrote it out again.
  const body = sent!.row.batch ? "" : sent!.row.request?.body ?? "";
  if (!/\d{16}|\de\+?\d\d/i.test(body)) return;
  // Where an API gives arguments as an object, only the raw reply has their digits.
  const rounding = roundingIn(call.arguments, body) ??
    roundingIn(step.exchange.row.response?.body ?? "", body);
  if (!rounding) return;
  const detail = `In the call to ${toolOf(tracked)}, the model's ${rounding}.`;
  return { id: "ARGUMENTS_CHANGED", detail, places, fix: ROUNDING_FIX };
}

function changed(tracked: TrackedCall): Finding | undefined {
  const { call, sent, listed, offered, places } = tracked;
  const given = parseCaptured(call.arguments);
  if (!isObject(given) || tracked.step.exchange.blind) return;
  const change = changeIn(given, sent!.row.arguments);
  if (!change) return;
  // Dropping a key that the schema does not have does the server a favour.
  const known = asObject(asObject(listed?.inputSchema ?? offered?.parameters).properties);
  const wanted = Object.fromEntries(Object.entries(given).filter(([key]) => Object.hasOwn(known, key)));
  const loss = changeIn(wanted, sent!.row.arguments);
  return {
    id: "ARGUMENTS_CHANGED",
    detail: `In the call to ${toolOf(tracked)}, ${loss ?? change}.`,
    places,
    coped: !loss,
    fix: garblingIn(plainText(given), plainText(sent!.row.arguments)) &&
      "Have the client read the model's reply, and write its request, as UTF-8.",
  };
}

function repeated(tracked: TrackedCall): Finding | undefined {
  const runs = tracked.call.sent.filter(succeeded).length;
  if (runs < 2) return;
  return {
    id: "CALL_SENT_TWICE",
    detail: `The model called ${toolOf(tracked)} once, and it ran ${runs} times.`,
    places: tracked.places,
    coped: true,
  };
}
