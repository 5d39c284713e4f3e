import { createApp } from "./app.ts";
import { checkSettings, LAB_SETTINGS, type LabOptions } from "./settings.ts";
import { type Handler, listen, type Listening } from "./web/listen.ts";

export type { LabOptions };

/** The whole lab as a fetch handler. Closing it ends its streams and its log. */
export type LabHandler = Handler & AsyncDisposable & { close(): Promise<void> };

/** A lab that listens on a port. */
export interface Lab extends Listening {
  mcpUrl: string;
}

/** The lab without a socket, for `Deno.serve` or for calling directly. It reads no environment variable. */
export async function createHandler(options: LabOptions = {}): Promise<LabHandler> {
  const { handler, close } = await createApp(checkSettings(LAB_SETTINGS, { quiet: true, ...options }));
  return Object.assign(handler, { close, [Symbol.asyncDispose]: close });
}

/** Starts a lab, by default on a free loopback port. It reads no environment variable. */
export async function startLab(options: LabOptions = {}): Promise<Lab> {
  const settings = checkSettings(LAB_SETTINGS, { port: 0, quiet: true, ...options });
  const listening = await listen(await createApp(settings), settings);
  return { ...listening, mcpUrl: `${listening.url}/mcp` };
}
