// Several labs behind a round-robin proxy, as on Deno Deploy.
import { createServer, request as forward } from "node:http";
import { buffer } from "node:stream/consumers";
import { spawnLab } from "./process.ts";

/** A request goes to the next instance only where the one before sent no response at all. */
export async function startCluster(size, args = [], options = {}) {
  const labs = await Promise.all(Array.from({ length: size }, () => spawnLab(["--quiet", ...args], options)));
  let turn = 0;
  const proxy = createServer(async (request, response) => {
    const body = await buffer(request).catch(() => "");
    const { method, headers } = request;
    const attempt = (left) => {
      const out = forward(
        labs[turn++ % size].url + request.url,
        { method, headers, agent: false },
        (answer) => {
          response.writeHead(answer.statusCode, answer.headers).flushHeaders();
          answer.on("error", () => response.destroy()).pipe(response);
        },
      );
      out.on(
        "error",
        () => response.headersSent || response.destroyed || !left ? response.destroy() : attempt(left - 1),
      );
      response.on("close", () => out.destroy());
      out.end(body);
    };
    attempt(50);
  });
  await new Promise((resolve) => proxy.listen(0, "127.0.0.1", resolve));
  const url = `http://127.0.0.1:${proxy.address().port}`;
  return {
    url,
    mcpUrl: `${url}/mcp`,
    labs,
    async [Symbol.asyncDispose]() {
      proxy.closeAllConnections();
      proxy.close();
      await Promise.all(labs.map((lab) => lab[Symbol.asyncDispose]()));
    },
  };
}
