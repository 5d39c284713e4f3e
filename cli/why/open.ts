import { UserError } from "../../base/errors.ts";
import { readTraces } from "../../trace/read/read-trace.ts";
import { AccessChecks } from "../../app/access.ts";
import { dispatch } from "../../app/dispatch.ts";
import { FILE_MOUNTS } from "../../app/mounts.ts";
import { listen } from "../../web/listen.ts";
import { FileRows } from "../../web/pages/traces/file-rows.ts";
import { openBrowser } from "../open-browser.ts";
import { untilStopped } from "../process.ts";
import type { TraceSources } from "../trace/sources.ts";

const HOST = "127.0.0.1";

/** Serves the pages of some traces on loopback, until the user stops it. */
export async function openTraces(
  { sources, options }: TraceSources,
  { chat, expectTool, json }: { chat?: string; expectTool?: string; json?: boolean },
): Promise<void> {
  using rows = new FileRows();
  await rows.load(readTraces(sources, options));
  if (rows.count === 0) {
    throw new UserError("There is no row to show. Capture some with tap --log FILE or serve --log FILE.");
  }
  const names = sources.map((source) => source === "-" ? "stdin" : source.replace(/\?.*/s, ""));
  const files = { names, chat, expectTool, originOf: (position: number) => rows.originOf(position) };
  const checks = new AccessChecks({ host: HOST, allowHost: [], corsOrigin: [] });
  const handler = dispatch(FILE_MOUNTS, { checks, rows, shows: files });
  const stopped = untilStopped();
  await using server = await listen({ handler, close: () => Promise.resolve() }, { host: HOST, port: 0 });
  const url = `${server.url}/traces`;
  console.log(json ? JSON.stringify({ url }) : url);
  console.error("The turns are at that address until you press Ctrl-C.");
  if (!json && Deno.stdout.isTerminal()) openBrowser(url);
  await stopped;
}
