import { dataFile } from "../../base/data-file.ts";
import { UserError } from "../../base/errors.ts";
import { isObject, type JsonObject } from "../../base/json.ts";
import type { Connection } from "../../mcp/client/connection.ts";
import { ServerError } from "../../mcp/client/errors.ts";
import type { ListName } from "../../mcp/client/pages.ts";
import { CODE } from "../../mcp/jsonrpc.ts";
import { readTool } from "../server/definitions.ts";
import type { Mock } from "../server/mock.ts";
import { IDENTITY, LIST_NAMES } from "../server/record/listings.ts";
import { movedPaths } from "../server/record/moved-paths.ts";
import { withoutSecrets } from "../server/record/secrets.ts";
import type { Offer } from "./catalogs.ts";

export function offerOfMock(mock: Mock): Offer {
  const definitions = (entries: { definition: JsonObject }[]): JsonObject[] =>
    entries.map(({ definition }) => definition);
  const offer = {
    instructions: mock.server.instructions,
    tools: mock.tools.map(({ definition, outputSchema }) => ({ ...definition, outputSchema })),
    prompts: definitions(mock.prompts),
    // A recording also holds what was read and never listed, under its URI for a name.
    maybeUnlisted: mock.resources.flatMap(({ recorded, definition: { uri, name } }) =>
      recorded && name === uri ? [uri] : []
    ),
    resources: definitions(mock.resources),
    resourceTemplates: definitions(mock.resourceTemplates),
  };
  return redacted(movedPaths(mock.paths)?.toCurrent.apply(offer) ?? offer, []);
}

/** A list that cannot be read whole is refused, since what it lacks would seem to be gone. */
export async function offerOfServer(connection: Connection, secrets: readonly string[]): Promise<Offer> {
  const lists = {} as Record<ListName, JsonObject[]>;
  for (const name of LIST_NAMES) {
    lists[name] = [];
    // Some servers have tools and forget to declare them.
    if (name !== "tools" && !connection.capabilities[name.replace("Template", "")]) continue;
    const { items, incomplete } = await connection.list(name).catch((error) => {
      if (error instanceof ServerError && error.code === CODE.methodNotFound) {
        return { items: [], incomplete: "" };
      }
      throw error;
    });
    if (incomplete) throw new UserError(`Cannot compare ${connection.label}: ${incomplete}`);
    lists[name] = (items as unknown[]).filter(isObject).filter((entry) =>
      typeof entry[IDENTITY[name]] === "string"
    );
  }
  // Read as a mock file's tools are, so that a server equals its own recording.
  const tools = lists.tools.flatMap((entry) => readTool(entry, 0, dataFile({}, () => ""), () => {}) ?? [])
    .map(({ definition, outputSchema }) => ({ ...definition, outputSchema }));
  return redacted({ ...lists, tools, instructions: connection.instructions }, secrets);
}

function redacted(offer: Offer, secrets: readonly string[]): Offer {
  return JSON.parse(JSON.stringify(withoutSecrets(offer, secrets)));
}
