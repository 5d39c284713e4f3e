import { asObject, asString } from "../../base/json.ts";
import type { OfferedTool } from "../../wires/round.ts";
import { type ListedTool, pairTools } from "../signs/names.ts";
import type { ModelExchange } from "./exchanges.ts";
import type { Connection } from "./connection.ts";
import type { Listing } from "./listing.ts";
import type { Reliance, Step } from "./turn.ts";

const pairings = new WeakMap<readonly ListedTool[], { names: string; paired: Map<string, ListedTool> }>();

/**
 * The connection to each server that a turn's first request rests on: the chat's own, else the newest whose listing
 * has the offered tools. `connections` are newest first.
 */
export function reliedOn({ exchange, tools }: Step, connections: Connection[]): Reliance[] {
  const isOwn = ({ chat }: Connection): boolean => chat !== undefined && chat === exchange.chat;
  const begun = connections.filter(({ start }) => !(start > exchange.start));
  const found = [...Map.groupBy(begun, ({ server }) => server).values()].map((ofServer) => {
    const own = ofServer.filter(isOwn);
    let newest: Reliance | undefined;
    for (const connection of own.length > 0 ? own : ofServer) {
      const reliance = relianceOn(connection, tools, exchange.start);
      if (reliance.paired.size > 0) return reliance;
      newest ??= reliance;
    }
    return newest!;
  });
  const offersListed = found.some(({ paired }) => paired.size > 0);
  // Where several servers could be behind one offered name, the likest is.
  const explained = new Set<string>();
  return found.sort((a, b) => byName(b) - byName(a)).filter(({ connection, paired }) => {
    const before = explained.size;
    for (const name of paired.keys()) explained.add(name);
    if (paired.size > 0) return explained.size > before || isOwn(connection);
    // A session that an earlier turn used and ended says nothing of this one.
    if (connection.ended !== undefined && connection.ended < exchange.start && connection.used) return false;
    return isOwn(connection) || !offersListed;
  });
}

/** How many offered tools carry a listed one's name, and not only its description. */
function byName({ paired }: Reliance): number {
  return [...paired].filter(([offered, { name }]) => offered.includes(name)).length;
}

export function relianceOn(connection: Connection, tools: OfferedTool[], before: number): Reliance {
  const begun = connection.listings.filter(({ start }) => !(start > before));
  const pairs = (listing: Listing): boolean => paired(tools, listing).size > 0;
  const listing = begun.findLast(pairs) ?? begun.at(-1);
  return { connection, listing, paired: paired(tools, listing), problem: connection.problem };
}

/** The listed tools that a system prompt names, for agents that describe them in prose, there or in the latest message. */
export function describedIn({ round }: ModelExchange, connections: Connection[]): OfferedTool[] {
  const system = round.tools.length > 0
    ? undefined
    : round.messages.find(({ role }) => role === "system")?.text;
  if (!system) return [];
  const text = `${system}\n${round.messages.at(-1)!.text}`;
  for (const { listings } of connections) {
    const tools = listings.at(-1)?.tools ?? [];
    const described = tools.filter(({ name, description }) =>
      system.includes(name) && text.includes(asString(description)?.slice(0, 30) ?? name)
    );
    if (described.length === 0) continue;
    return described.map(({ name, description, inputSchema }) => ({
      name,
      description: asString(description),
      parameters: asObject(inputSchema),
    }));
  }
  return [];
}

function paired(offered: OfferedTool[], listing: Listing | undefined): Map<string, ListedTool> {
  if (!listing?.tools) return new Map();
  const names = offered.map(({ name, description }) => `${name} ${description?.length}`).join();
  let known = pairings.get(listing.tools);
  if (known?.names !== names) {
    pairings.set(listing.tools, known = { names, paired: pairTools(offered, listing.tools) });
  }
  return known.paired;
}
