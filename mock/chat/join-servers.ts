import { asObject, asString } from "../../base/json.ts";
import type { Connection } from "../../mcp/client/connection.ts";
import type { Listing } from "../../mcp/client/pages.ts";
import { isForModel } from "../../mcp/visibility.ts";

/** What a chat needs of one server, or of several as one. */
export type ToolSource = Pick<Connection, "revision" | "listTools" | "callTool" | "closed" | "close">;

/** Short enough to leave most of a tool's 64 characters to its own name. */
const MAX_PREFIX = 20;

/** The tools of all the servers. A name that several of them have gets its server's name in front. */
export function joinServers(connections: readonly Connection[]): ToolSource {
  const routes = new Map<string, { connection: Connection; tool: string }>();

  async function listTools(): Promise<Listing> {
    const listings = await Promise.all(connections.map((connection) => connection.listTools()));
    const names = listings.map(({ items }) =>
      new Set(items.filter(isForModel).flatMap((tool) => asString(asObject(tool).name) || []))
    );
    const prefixes = prefixesOf(connections);
    routes.clear();
    const items = listings.flatMap((listing, index) => {
      const renamed = new Map<unknown, string>();
      for (const tool of names[index]!) {
        let name = tool;
        if (names.filter((set) => set.has(tool)).length > 1) {
          do name = `${prefixes[index]}__${name}`; while (
            routes.has(name) || names.some((set) => set.has(name))
          );
          renamed.set(tool, name);
        }
        routes.set(name, { connection: connections[index]!, tool });
      }
      return listing.items.map((item) => {
        const name = renamed.get(asObject(item).name);
        return name ? { ...asObject(item), name } : item;
      });
    });
    const gaps = listings.flatMap(({ incomplete }, index) =>
      incomplete ? `${connections[index]!.label}: ${incomplete}` : []
    );
    return { items, incomplete: gaps.join(" ") || undefined };
  }

  return {
    revision: [...new Set(connections.map(({ revision }) => revision))].join(", "),
    listTools,
    callTool(name, args, meta): ReturnType<Connection["callTool"]> {
      const { connection, tool } = routes.get(name)!;
      return connection.callTool(tool, args, meta);
    },
    closed: AbortSignal.any(connections.map(({ closed }) => closed)),
    close: async () => void await Promise.all(connections.map((connection) => connection.close())),
  };
}

/** Each server's own name, or its place in the list where that does not tell it from the others. */
function prefixesOf(connections: readonly Connection[]): string[] {
  const own = connections.map(({ serverInfo }) =>
    (asString(serverInfo.name) ?? "").replace(/[^\w-]/g, "_").slice(0, MAX_PREFIX)
  );
  return own.map((name, index) =>
    /^[a-z]/i.test(name) && own.indexOf(name) === own.lastIndexOf(name) ? name : `server${index + 1}`
  );
}
