import { connect } from "../../mcp/client/connect.ts";
import { createHandler } from "../../mod.ts";

/** A lab without a socket, and the reference client connected to it. */
export async function replay(options) {
  const handler = await createHandler(options);
  const client = await connect({ url: "http://localhost/mcp" }, { fetch: handler, revision: "2025-11-25" });
  return Object.assign(client, {
    async [Symbol.asyncDispose]() {
      await client.close();
      await handler.close();
    },
  });
}

/** The result of a request, or its JSON-RPC error. */
export function outcome(client, method, params) {
  return client.request(method, params).catch((failure) => {
    if (failure.error === undefined) throw failure;
    return { error: failure.error };
  });
}

export function textOf(result) {
  return result.content.map((block) => block.text).join("\n");
}
