// The connections that belong to a turn although its first request did not rest on them.
import { parseCaptured } from "../../base/captured.ts";
import { isObject } from "../../base/json.ts";
import { builtInTools } from "../../clients/conventions/own-tools.ts";
import type { Connection } from "./connection.ts";
import { RETRY_MS } from "./leftovers.ts";
import { toolsOfTurn } from "./offered.ts";
import { relianceOn } from "./reliance.ts";
import type { Step, Turn } from "./turn.ts";

/** An agent starts all its servers together, and a slow one may show itself only after a quick answer. */
const START_MS = 5000;

/** Adds the servers that failed or came late while the turn ran. `connections` are newest first. */
export function addLateConnections(turn: Turn, connections: Connection[]): void {
  const { steps, servers } = turn;
  const [{ exchange }, last] = [steps[0]!, steps.at(-1)!];
  const tools = toolsOfTurn(turn);
  const relied = servers.filter(({ paired }) => paired.size > 0).map(({ connection }) => connection);
  const unsent = steps.some(({ calls }) => calls.some(({ sent }) => sent.length === 0));
  const isAgent = builtInTools(tools).length > 0;
  const grace = awaitsDispatch(last) ? RETRY_MS : isAgent && relied.length === 0 ? START_MS : 0;
  const end = Math.min(last.exchange.end + grace, turn.overtaken ?? Infinity);
  for (const connection of connections) {
    if (connection.start > end) continue;
    const known = servers.find((server) => server.connection === connection);
    const overlaps = !(connection.last < exchange.start);
    if (known) {
      if (!overlaps || (!unsent && known.paired.size > 0)) continue;
      known.problem ??= connection.last <= end || !connection.opened ? connection.problem : undefined;
      known.listing ??= connection.listings.find(({ start }) => start <= end || isAgent);
      if (known.listing && known.problem && !connection.problem && known.paired.size === 0) {
        known.problem = undefined;
      }
    } else if (servers.some((server) => server.connection.server === connection.server)) {
      // A client that opens a session for each call may fail to.
      if (!overlaps || !unsent || !connection.problem || connection.used) continue;
      servers.push({ connection, paired: new Map(), problem: connection.problem });
    } else {
      const isOwn = connection.chat !== undefined && connection.chat === exchange.chat;
      const isLate = overlaps && !connection.used &&
        (isOwn ? unsent || relied.length === 0 : isAgent || tools.length === 0 ||
          (relied.length === 0 && connection.trouble !== undefined));
      if (isLate || relied.some((other) => failedBeside(connection, other))) {
        servers.push(relianceOn(connection, tools, isAgent ? Infinity : end));
      }
    }
  }
}

/** Whether one client started both, and this one never worked. */
function failedBeside(connection: Connection, working: Connection): boolean {
  return connection.trouble !== undefined && !connection.listings.some(({ tools }) => tools) &&
    connection.chat === working.chat && Math.abs(connection.start - working.start) < START_MS &&
    (!connection.client || !working.client || connection.client === working.client);
}

/** A call that came out wrong explains by itself why it was not sent, so a later handshake is another turn's. */
function awaitsDispatch({ calls, tools, prompted, exchange }: Step): boolean {
  return exchange.round.reply?.oddities.length === 0 &&
    calls.some(({ name, sent, written, arguments: given }) =>
      sent.length === 0 && (!written || prompted) && tools.some((tool) => tool.name === name) &&
      isObject(parseCaptured(given || "{}"))
    );
}
