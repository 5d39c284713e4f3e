/**
 * Sends a request on a connection of its own, since neither kind of server can be trusted with a second one.
 * llama.cpp announces keep-alive, yet closes the connection after each stream. A Node server that announces it
 * after a `Connection: close` answers the next request with an empty 400, and Deno goes by the announcement.
 */
export async function fetchUnpooled(request: Request): Promise<Response> {
  // Closing the client leaves the response's body readable.
  using client = Deno.createHttpClient({ poolMaxIdlePerHost: 0 });
  return await fetch(request, { client });
}
