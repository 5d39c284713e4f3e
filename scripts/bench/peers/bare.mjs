// The ceiling: it parses and answers, and does nothing else.
import { address, answer } from "./tool.mjs";

const result = answer();
Deno.serve(address, async (request) => {
  const { id } = await request.json();
  return new Response(JSON.stringify({ jsonrpc: "2.0", id, result }), {
    headers: { "content-type": "application/json" },
  });
});
