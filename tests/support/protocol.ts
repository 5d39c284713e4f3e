import { createApp } from "../../app/lab.ts";
import { textResult } from "../../mcp/catalog.ts";
import { Served } from "../../mcp/served.ts";
import { checkSettings, LAB_SETTINGS } from "../../app/settings.ts";
import { listen } from "../../web/listen.ts";
import { eventually } from "./process.ts";
import { handshake, post, stateless, traceOf } from "./wire.ts";

export const CAPABLE = { sampling: {}, elicitation: {}, roots: {} };

/** What a client answers to each kind of question. */
export const ANSWERS = {
  "elicitation/create": { action: "accept", content: { name: "Ada", color: "teal" } },
  "sampling/createMessage": { role: "assistant", model: "m", content: { type: "text", text: "Paris" } },
  "roots/list": { roots: [{ uri: "file:///project" }] },
};

/** A lab with the conformance catalog and the given handlers as further tools. */
export async function protocolLab(options = {}, handlers = {}) {
  const settings = checkSettings(LAB_SETTINGS, { port: 0, quiet: true, tools: ["conformance"], ...options });
  const app = await createApp(settings);
  const { catalog } = app.server.served;
  const tools = Object.entries(handlers).map(([name, handler]) => ({
    definition: { name, inputSchema: { type: "object" } },
    parse: (value) => ({ value }),
    call: async (_, context) => await handler(context) ?? textResult("done"),
  }));
  app.server.served = new Served({ ...catalog, tools: [...catalog.tools, ...tools] });
  const listening = await listen(app, settings);
  const mcpUrl = `${listening.url}/mcp`;
  return {
    ...listening,
    mcpUrl,
    server: app.server,
    /** Waits for the newest finished row of an event or a tool. */
    row: (name) =>
      eventually(async () =>
        (await traceOf(listening.url)).findLast((row) =>
          row.event !== "pending" && (row.event === name || row.tool === name)
        )
      ),
    /** A function that sends requests under a revision of either era. */
    async speak(revision, capabilities = {}) {
      if (revision < "2026") return (await handshake(mcpUrl, { revision, capabilities })).request;
      return (method, params, headers) =>
        post(mcpUrl, ...stateless(method, params, { capabilities, headers }));
    },
  };
}

/** A handler that runs until it is released, whatever happens to its call. `started` gives its context. */
export function heldHandler(first = () => {}) {
  const [started, released] = [Promise.withResolvers(), Promise.withResolvers()];
  const handler = (context) => {
    first(context);
    started.resolve(context);
    return released.promise;
  };
  return { handler, started: started.promise, release: () => released.resolve() };
}

export function notification(method, params) {
  return { jsonrpc: "2.0", method, params };
}
