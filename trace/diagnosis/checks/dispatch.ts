import { asObject, isObject } from "../../../base/json.ts";
import { parseCaptured } from "../../mcp-messages.ts";
import { cite, type Finding } from "../finding.ts";
import { changeIn } from "../signs/argument-changes.ts";
import { isSameCall } from "../turns/link.ts";
import { listedAs, type Turn } from "../turns/turn.ts";
import { saysUnknownTool } from "./execute.ts";
import { type Fate, readsAsError, succeeded, toolOf } from "./fate.ts";

/** Whether the client sent the model's call to the server that has the tool. `all` are the turn's calls. */
export function checkDispatch(turn: Turn, fate: Fate, all: Fate[]): Finding[] {
  const { call, sent, listed, message, places } = fate;
  if (sent) {
    return [misrouted(turn, fate), changed(fate), repeated(fate)].filter((finding) => finding !== undefined);
  }
  if (!listed) return [];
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

function misrouted(turn: Turn, { call, sent, executed, places }: Fate): Finding | undefined {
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

function changed(fate: Fate): Finding | undefined {
  const { call, sent, listed, offered, places } = fate;
  const given = parseCaptured(call.arguments);
  if (!isObject(given) || fate.leg.ask.blind) return;
  const change = changeIn(given, sent!.row.arguments);
  if (!change) return;
  // Dropping a key that the schema does not have does the server a favour.
  const known = asObject(asObject(listed?.inputSchema ?? offered?.parameters).properties);
  const wanted = Object.fromEntries(Object.entries(given).filter(([key]) => Object.hasOwn(known, key)));
  const loss = changeIn(wanted, sent!.row.arguments);
  return {
    id: "ARGUMENTS_CHANGED",
    detail: `In the call to ${toolOf(fate)}, ${loss ?? change}.`,
    places,
    coped: !loss,
  };
}

function repeated(fate: Fate): Finding | undefined {
  const runs = fate.call.sent.filter(succeeded).length;
  if (runs < 2) return;
  return {
    id: "CALL_SENT_TWICE",
    detail: `The model called ${toolOf(fate)} once, and it ran ${runs} times.`,
    places: fate.places,
    coped: true,
  };
}
