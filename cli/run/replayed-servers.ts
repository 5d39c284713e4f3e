import { join } from "node:path";
import { asObject, asString, type JsonObject } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { isTurnedOff } from "../../clients/settings/servers.ts";
import { thisProgram } from "../this-program.ts";

/** The port at which each recorded server speaks stdio, by its label. */
export type ReplayedPorts = ReadonlyMap<string, number>;

/** The command that stands in for a stdio server of the settings. No real one is started, even if it was not recorded. */
export function replayCommand(
  name: string,
  servers: JsonObject,
  ports: ReplayedPorts,
  folder: string,
  note: (message: string) => void,
): string[] {
  // A trace that was not made by `run` does not know what the client calls its one server.
  const isOnlyOne = ports.size === 1 && enabled(servers).length === 1;
  const port = ports.get(name) ?? (isOnlyOne ? [...ports.values()][0] : undefined);
  if (port) return pipeCommand(port);
  const empty = join(folder, "no-tools.json");
  Deno.writeTextFileSync(empty, JSON.stringify({ tools: [] }));
  note(
    `The recording has no server ${
      quote(name)
    }, so one with no tools stands in where the client allows that. It has: ${[...ports.keys()].join(", ")}.`,
  );
  return [...thisProgram("serve"), "serve", "--stdio", "--quiet", empty];
}

export function pipeCommand(port: number): string[] {
  return [...thisProgram("run"), "run", "--pipe-to", String(port)];
}

/** Whether these settings name a server at all. One without any was given its server by `run`, and needs it again. */
export function namesServers(servers: JsonObject): boolean {
  return enabled(servers).length > 0;
}

function enabled(servers: JsonObject): JsonObject[] {
  return Object.values(servers).map(asObject).filter((entry) =>
    (entry.command || asString(entry.url ?? entry.httpUrl)) && !isTurnedOff(entry)
  );
}
