import { asString } from "../../base/json.ts";
import type { OfferedTool } from "../../wires/round.ts";
import { cite, type Finding } from "../finding.ts";
import { wraps } from "../signs/names.ts";
import type { Connection } from "../turns/connection.ts";
import type { Listing } from "../turns/listing.ts";
import type { Sent } from "../turns/turn.ts";
import type { TrackedCall } from "./tracked-call.ts";

/** A server that lists the called tool. */
interface Lister {
  connection: Connection;
  listing: Listing;
  description: string;
}

/** Two servers list one name, and the call went to the one that the model did not choose. */
export function wrongServer({ call, sent, offered, step, places }: TrackedCall): Finding | undefined {
  if (!sent || !offered) return;
  const listers = listersOf(sent);
  const got = listers.get(sent.connection.server);
  if (!got || listers.size === 1) return;
  const siblings = step.tools.filter((tool) => tool !== offered && wraps(tool.name, sent.row.tool!));
  for (const wanted of listers.values()) {
    if (call.sent.some(({ connection }) => connection.server === wanted.connection.server)) continue;
    // One server at two addresses is no mistake, so the two must be offered apart, or differ in name and description.
    const isMistake = belongsTo(offered, wanted, got) &&
      (siblings.some((tool) => belongsTo(tool, got, wanted)) ||
        (describes(offered, wanted, got) && wanted.connection.name !== got.connection.name));
    if (!isMistake) continue;
    return {
      id: "CALL_MISROUTED",
      detail: `The model called ${call.name}, which is the ${
        cite(sent.row.tool)
      } of ${wanted.connection.server}. The call went to ${got.connection.server}, which lists the same name.`,
      places: [...places, ...wanted.listing.places],
      fix:
        "Have the client route a call by its server, and not by the tool's bare name. Until then, give each server's tools a prefix of their own, or turn one server off.",
    };
  }
}

function listersOf(sent: Sent): Map<string, Lister> {
  const listers = new Map<string, Lister>();
  for (const connection of [sent.connection, ...sent.connection.peers(sent)]) {
    if (listers.has(connection.server)) continue;
    const listing = connection.listings.findLast(({ start }) => start <= sent.start);
    const tool = listing?.tools?.find(({ name }) => name === sent.row.tool);
    if (!tool) continue;
    const description = asString(tool.description)?.trim() ?? "";
    listers.set(connection.server, { connection, listing: listing!, description });
  }
  return listers;
}

function belongsTo(tool: OfferedTool, one: Lister, other: Lister): boolean {
  if (describes(tool, other, one)) return false;
  return describes(tool, one, other) || (namesServer(tool, one, other) && !namesServer(tool, other, one));
}

function describes({ description = "" }: OfferedTool, one: Lister, other: Lister): boolean {
  return one.description !== "" && other.description !== "" && description.includes(one.description) &&
    !description.includes(other.description);
}

function namesServer({ name }: OfferedTool, one: Lister, other: Lister): boolean {
  const wordsOf = ({ connection }: Lister): string[] =>
    `${connection.server} ${connection.name ?? ""}`.toLowerCase().match(/\p{L}[\p{L}\p{N}]+/gu) ?? [];
  const shared = [...wordsOf(other), "mcp"];
  return wordsOf(one).some((word) => !shared.includes(word) && wraps(name, word));
}
