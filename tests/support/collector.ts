import { Buffer } from "node:buffer";

/** An OTLP/HTTP endpoint on a free port. It keeps each request, with its protobuf as bytes. */
export function collectorThat(answer = (_request) => new Response()) {
  const requests = [];
  const stopped = Promise.withResolvers();
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const { url, headers } = request;
    const known = { path: new URL(url).pathname, headers: Object.fromEntries(headers) };
    requests.push({ ...known, body: Buffer.from(await request.arrayBuffer()) });
    return await Promise.race([answer(request), stopped.promise]);
  });
  return {
    url: `http://127.0.0.1:${server.addr.port}`,
    requests,
    holds: (text, encoding?) => requests.some(({ body }) => body.includes(text, 0, encoding)),
    [Symbol.asyncDispose]() {
      stopped.resolve(new Response(null, { status: 400 }));
      return server.shutdown();
    },
  };
}
