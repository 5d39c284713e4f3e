import { asArray, asObject, type JsonObject } from "../../base/json.ts";
import { SERVER_NAME } from "../config.ts";
import { isTurnedOff } from "./servers.ts";

/** The enabled stdio servers, each with the command that `start` makes of its own, and with these variables. */
export function tappedServers(
  servers: JsonObject,
  start: (name: string, command: unknown[]) => unknown[],
  variables: Record<string, string>,
): Record<string, JsonObject> {
  return Object.fromEntries(
    Object.entries(servers).flatMap(([name, value]) => {
      const entry = asObject(value);
      const isRemote = entry.type !== "stdio" && (entry.url || entry.httpUrl);
      if (!entry.command || isRemote || isTurnedOff(entry)) return [];
      const words = start(name, [...[entry.command].flat(), ...asArray(entry.args)]);
      const inOneList = Array.isArray(entry.command);
      const envKey = inOneList ? "environment" : "env";
      return [[name, {
        ...entry,
        ...inOneList ? { command: words } : { command: words[0], args: words.slice(1) },
        ...Object.keys(variables).length > 0 && { [envKey]: { ...variables, ...asObject(entry[envKey]) } },
      }]];
    }),
  );
}

/** The entry under a name that none of these servers has. */
export function addedServer(servers: JsonObject, entry: JsonObject): Record<string, JsonObject> {
  let name = SERVER_NAME;
  for (let n = 2; Object.hasOwn(servers, name); n++) name = `${SERVER_NAME}${n}`;
  return { [name]: entry };
}
