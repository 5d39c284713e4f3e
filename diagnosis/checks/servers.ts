import { plural } from "../../base/text.ts";
import { builtInTools, isMarkedMcp } from "../../clients/conventions/own-tools.ts";
import { toolsOfTurn } from "../turns/offered.ts";
import { cite, type Finding } from "../finding.ts";
import { wraps } from "../signs/names.ts";
import type { Reliance, Turn } from "../turns/turn.ts";
import type { TrackedCall } from "./tracked-call.ts";
import { checkListChanges } from "./list-changed.ts";

/** A server that stays silent for longer is itself at fault. */
const SHORT_WAIT_MS = 5000;

/** The stages `connect` and `list`, as they stood when the turn began. */
export function checkServers(
  turn: Turn,
  trackedCalls: TrackedCall[],
  expectTool: string | undefined,
): Finding[] {
  // A turn whose calls all ran did not need what was missing.
  // With no server's tools at all, an agent's own are only what was left to it.
  const hadServer = turn.servers.some(({ paired }) => paired.size > 0) ||
    trackedCalls.some(({ sent }) => sent);
  const gotBy =
    (hadServer && trackedCalls.length > 0 && trackedCalls.every(({ ran }) => ran) && !expectTool) ||
    calledExpected(trackedCalls, expectTool);
  const findings = turn.servers.flatMap((server) => {
    const { connection, listing, paired } = server;
    const problem = server.problem && connection.disproves(server.problem) ? undefined : server.problem;
    const needed = paired.size === 0 || trackedCalls.some(({ sent, listed }) => listed && !sent);
    const trouble = problem ?? notWaitedFor(turn, server) ?? listing?.problem ?? neverListed(turn, server);
    const coped = trouble?.coped
      ? true
      : trouble === problem
      ? gotBy || !needed
      : gotBy || trackedCalls.some(({ sent }) => sent);
    // Each is told once, with the first turn that relies on the connection.
    return [...connection.overcome.splice(0), ...trouble ? [{ ...trouble, coped }] : []];
  });
  return [
    ...findings,
    ...checkListChanges(turn, trackedCalls, expectTool),
    ...expectTool ? notListed(turn, expectTool) : [],
  ];
}

function calledExpected(trackedCalls: TrackedCall[], expectTool: string | undefined): boolean {
  return expectTool !== undefined &&
    trackedCalls.some(({ call, ran }) => ran && wraps(call.name, expectTool));
}

/** A listing that outlasts the first request is cut off by the client's end, and says nothing against the server. */
function notWaitedFor({ steps: [first] }: Turn, { listing }: Reliance): Finding | undefined {
  if (!first || !listing?.problem?.waited || listing.end <= first.exchange.end) return;
  const waitedMs = Math.ceil(first.exchange.start - listing.start);
  if (!(waitedMs >= 0 && waitedMs < SHORT_WAIT_MS)) return;
  const detail =
    `The model was asked ${waitedMs} ms after tools/list was sent, which had not been answered yet.`;
  return { id: "TOOLS_TOO_LATE", detail, places: [first.exchange.place, ...listing.places] };
}

function neverListed(turn: Turn, { connection, listing }: Reliance): Finding | undefined {
  const [first] = turn.steps;
  if (listing || !connection.shookHands || !first) return;
  const tools = toolsOfTurn(turn);
  if (tools.length > 0 && (connection.lacksTools || tools.some(isMarkedMcp))) return;
  if (turn.steps.some(({ calls }) => calls.some(({ sent }) => sent[0]?.connection === connection))) return;
  // Any other tool may be this server's, from a listing that the client had kept.
  const coped = builtInTools(tools).length < tools.length;
  const { start, place, round } = first.exchange;
  const lateMs = Math.ceil((connection.ready ?? NaN) - start);
  if (round.hostedServers || (coped && turn.servers.some(({ paired }) => paired.size > 0))) return;
  if (lateMs > 0) {
    const detail =
      `The model was asked ${lateMs} ms before the handshake with ${connection.server} had ended.`;
    return { id: "TOOLS_TOO_LATE", detail, places: [place, ...connection.places], coped };
  }
  const detail = `The client connected to ${connection.server}, and never sent tools/list.`;
  return { id: "TOOLS_NEVER_LISTED", detail, places: connection.places, coped };
}

function notListed({ servers, steps }: Turn, expectTool: string): Finding[] {
  const listings = servers.flatMap(({ listing }) => listing?.tools ? [listing] : []);
  const listed = listings.flatMap(({ tools }) => tools!);
  const known = [...listed, ...steps[0]?.tools ?? []];
  if (listings.length === 0 || known.some(({ name }) => wraps(name, expectTool))) return [];
  const detail = `${cite(expectTool)} is not among the ${plural(listed.length, "listed tool")}.`;
  return [{ id: "EXPECTED_TOOL_NOT_LISTED", detail, places: listings.flatMap(({ places }) => places) }];
}
