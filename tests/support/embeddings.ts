const TOPICS = [/invoice|bill/i, /weather|umbrella/i, /flight|plane/i];

/** An embeddings endpoint that knows three topics. It answers in reverse order, with `index`, and not in unit length. */
export function embeddingsServer() {
  const state = { requests: [], models: ["tiny"], topics: TOPICS, refuse: undefined };
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    if (request.method === "GET") return Response.json({ data: state.models.map((id) => ({ id })) });
    const { model, input } = await request.json();
    state.requests.push({ model, input, key: request.headers.get("authorization") });
    const data = input.map((text, index) => {
      const embedding = state.topics.map((topic) => topic.test(text) ? text.length : 0);
      return { index, embedding: [...embedding, embedding.some(Boolean) ? 0 : 1000] };
    });
    return state.refuse?.() ?? Response.json({ data: data.reverse() });
  });
  return Object.assign(state, {
    url: `http://127.0.0.1:${server.addr.port}`,
    texts: () => state.requests.flatMap(({ input }) => input),
    [Symbol.asyncDispose]: () => server.shutdown(),
  });
}
