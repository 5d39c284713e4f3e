import { UserError } from "../../base/errors.ts";
import { asObject, asString } from "../../base/json.ts";
import { didYouMean, quote } from "../../base/text.ts";
import type { NamedServer } from "../../clients/settings/servers.ts";
import { connect } from "../../mcp/client/connect.ts";
import type { Connection } from "../../mcp/client/connection.ts";
import { type ConfigTarget, refuseNoAnswer, warnOfFailures, withEachServer } from "../config-target.ts";
import { type ConnectionFlags, withConnection } from "../target.ts";

/** Does the work with the one server of a config file that has this tool. */
export async function withOwnerOf<T>(
  tool: string,
  file: ConfigTarget,
  flags: ConnectionFlags,
  work: (connection: Connection, secrets: string[]) => Promise<T>,
): Promise<T> {
  const enabled = file.servers.filter(({ disabled }) => !disabled);
  const { target, problem } = enabled.length === 1 ? enabled[0]! : await findOwner(tool, file, flags);
  if (!target) throw new UserError(problem);
  const own = enabled.length > 1 && "command" in target ? { ...flags, header: undefined } : flags;
  return await withConnection(target, own, (connection) => work(connection, file.secrets));
}

async function findOwner(tool: string, file: ConfigTarget, flags: ConnectionFlags): Promise<NamedServer> {
  const outcomes = await withEachServer(file, flags, async (target, options) => {
    const connection = await connect(target, options);
    const { items } = await connection.listTools().finally(connection.close);
    return items.flatMap((item) => asString(asObject(item).name) ?? []);
  });
  warnOfFailures(outcomes);
  refuseNoAnswer(file, outcomes);
  const owners = outcomes.filter(({ value }) => value?.includes(tool)).map(({ server }) => server);
  if (owners.length === 1) return owners[0]!;
  if (owners.length > 1) {
    const names = owners.map(({ name }) => name).join(", ");
    throw new UserError(`Several servers list ${quote(tool)}: ${names}. Choose one with --server.`);
  }
  const hint = didYouMean(tool, outcomes.flatMap(({ value }) => value ?? []));
  throw new UserError(
    `No server that answered lists ${quote(tool)}.${hint} With --server, it is called anyway.`,
  );
}
