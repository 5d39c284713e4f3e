import { plural } from "../../base/text.ts";
import { cite, type Finding } from "../finding.ts";
import { wraps } from "../signs/names.ts";
import type { Reliance, Turn } from "../turns/turn.ts";
import type { TrackedCall } from "./tracked-call.ts";
import { checkListChanges } from "./list-changed.ts";

/** The stages `connect` and `list`, as they stood when the turn began. */
export function checkServers(
  turn: Turn,
  trackedCalls: TrackedCall[],
  expectTool: string | undefined,
): Finding[] {
  // A turn whose calls all ran did not need what was missing.
  const gotBy = (trackedCalls.length > 0 && trackedCalls.every(({ ran }) => ran) && !expectTool) ||
    calledExpected(trackedCalls, expectTool);
  const findings = turn.servers.flatMap((server) => {
    const { connection, listing, paired } = server;
    const problem = server.problem && connection.disproves(server.problem) ? undefined : server.problem;
    const needed = paired.size === 0 || trackedCalls.some(({ sent, listed }) => listed && !sent);
    const trouble = problem ?? listing?.problem ?? neverListed(turn, server);
    const coped = trouble === problem ? gotBy || !needed : gotBy || trackedCalls.some(({ sent }) => sent);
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

function neverListed({ steps }: Turn, { connection, listing }: Reliance): Finding | undefined {
  if (listing || !connection.shookHands || steps[0]?.tools.length !== 0) return;
  const detail = `The client connected to ${connection.server}, and never sent tools/list.`;
  return { id: "TOOLS_NEVER_LISTED", detail, places: connection.places };
}

function notListed({ servers, steps }: Turn, expectTool: string): Finding[] {
  const listings = servers.flatMap(({ listing }) => listing?.tools ? [listing] : []);
  const listed = listings.flatMap(({ tools }) => tools!);
  const known = [...listed, ...steps[0]?.tools ?? []];
  if (listings.length === 0 || known.some(({ name }) => wraps(name, expectTool))) return [];
  const detail = `${cite(expectTool)} is not among the ${plural(listed.length, "listed tool")}.`;
  return [{ id: "EXPECTED_TOOL_NOT_LISTED", detail, places: listings.flatMap(({ places }) => places) }];
}
