import { AccessChecks } from "../../app/access.ts";
import { dispatch } from "../../app/dispatch.ts";
import { TAP_MOUNTS } from "../../app/mounts.ts";
import { mebibytes } from "../../app/settings.ts";
import { withDigits } from "../../base/exact-json.ts";
import { sleep } from "../../base/sleep.ts";
import { MemoryRows } from "../../store/memory-rows.ts";
import { readInput } from "../../trace/read/read-trace.ts";
import { adminRoutes } from "../../web/admin.ts";
import { listen, type Listening } from "../../web/listen.ts";
import { openBrowser } from "../open-browser.ts";

const HOST = "127.0.0.1";
const POLL_MS = 200;
const ROOM = mebibytes(256);

/** Serves the trace pages for what is added to a log from now on. Only the file has the rows of every process. */
export async function openLivePages(log: string): Promise<Listening> {
  const rows = new MemoryRows(ROOM);
  const file = await Deno.open(log);
  await file.seek(0, Deno.SeekMode.End);
  let open = true;
  async function* growth(): AsyncGenerator<Uint8Array> {
    using _ = file;
    const buffer = new Uint8Array(2 ** 18);
    while (open) {
      const size = await file.read(buffer);
      if (size) yield buffer.slice(0, size);
      else await sleep(POLL_MS);
    }
  }
  const following = (async () => {
    for await (const { row } of readInput({ name: log, bytes: growth }, () => {})) {
      rows.append("", JSON.stringify(withDigits(row)));
    }
    // What is wrong with the log is said when the verdicts read it.
  })().catch(() => {});
  const handler = dispatch(TAP_MOUNTS, {
    checks: new AccessChecks({ host: HOST, allowHost: [], corsOrigin: [] }),
    rows,
    shows: "tap",
    admin: async (request, scope) => await adminRoutes(rows).fetch(request, { scope }),
    health: () => Response.json({ ok: true }),
  });
  function close(): Promise<void> {
    open = false;
    return following;
  }
  const pages = await listen({ handler, close }, { host: HOST, port: 0 });
  console.error(`See each turn at ${pages.url}/traces`);
  if (Deno.stderr.isTerminal()) openBrowser(`${pages.url}/traces`);
  return pages;
}
