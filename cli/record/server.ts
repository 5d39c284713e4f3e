import { reasonOf, UserError } from "../../base/errors.ts";
import type { Connection, Target } from "../../mcp/client/connection.ts";
import { ConnectionError, ServerError } from "../../mcp/client/errors.ts";
import { LIST_METHODS } from "../../mcp/client/pages.ts";
import { CODE } from "../../mcp/jsonrpc.ts";
import { LIST_NAMES } from "../../mock/server/record/listings.ts";
import type { OutFile } from "../../mock/server/record/out-file.ts";
import type { Recording } from "../../mock/server/record/recording.ts";
import { startTap, TAP_SETTINGS } from "../../app/tap.ts";
import type { Sink } from "../../trace/recorder.ts";
import { parseUpstreams } from "../../trace/tap/upstreams.ts";
import { readSettings, warnOfIdleCompact } from "../settings-flags.ts";
import { serveTap, wrapStdio } from "../tap/command.ts";
import { type ConnectionFlags, warn, withConnection } from "../target.ts";

export function recordCatalog(
  target: Target,
  flags: ConnectionFlags,
  recording: Recording,
): Promise<boolean> {
  return withConnection(target, flags, (connection) => readCatalog(connection, recording));
}

/** Reads every page of every list. False where the tools may not all be there. */
export async function readCatalog(
  connection: Connection,
  recording: Recording,
  tell = warn,
): Promise<boolean> {
  recording.addReply("initialize", { params: {}, result: connection.handshake });
  let whole = true;
  for (const name of LIST_NAMES) {
    // Some servers have tools and forget to declare them.
    if (name !== "tools" && !connection.capabilities[name.replace("Template", "")]) continue;
    const { items, incomplete } = await connection.list(name).catch((error) => {
      if (error instanceof ServerError && error.code === CODE.methodNotFound) {
        return { items: [], incomplete: "" };
      }
      if (name === "tools" || !(error instanceof UserError)) throw error;
      return { items: [], incomplete: error.message };
    });
    if (incomplete) tell(incomplete);
    if (incomplete && name === "tools") whole = false;
    recording.addReply(LIST_METHODS[name], { params: {}, result: { [name]: items } });
  }
  return whole;
}

/** Saves the catalog, then each call that passes. Resolves at a signal, or with how the stdio server ended. */
export async function recordTraffic(
  target: Target,
  flags: ConnectionFlags & Record<string, unknown>,
  recording: Recording,
  out: OutFile,
): Promise<Deno.CommandStatus | void> {
  const settings = readSettings(TAP_SETTINGS, flags);
  warnOfIdleCompact(flags.compact, settings.log);
  if (settings.log) out.refuseToReplace(settings.log);
  const upstreams = "url" in target ? parseUpstreams([String(target.url)], undefined) : [];
  // A tap that cannot start, as on a port in use, must fail before the file is touched.
  if ("url" in target) await (await startTap(upstreams, settings)).close();
  await recordCatalog(target, flags, recording).catch(allowForLogin);
  out.save(recording.document());

  let unsaved = false;
  // The tap holds each reply until this returns, so a call that was answered is on disk.
  const sink: Sink = (_, row) => {
    if (!recording.add(row)) return;
    try {
      out.save(recording.document());
      unsaved = false;
    } catch (error) {
      if (!unsaved) warn(`${reasonOf(error)} The next call tries again.`);
      unsaved = true;
    }
  };
  const status = "command" in target
    ? await wrapStdio(target, settings, [sink])
    : await serveTap(upstreams, settings, flags.json === true, [sink]);
  recording.end();
  if (unsaved) out.save(recording.document());
  return status;
}

/** The client may hold a credential that this command lacks, and its own listing then fills the catalog. */
function allowForLogin(error: unknown): void {
  if (!(error instanceof ConnectionError) || (error.status !== 401 && error.status !== 403)) throw error;
  warn(`${error.message}\nThe mock will have what the client lists.`);
}
