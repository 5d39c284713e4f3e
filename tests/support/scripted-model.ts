// A model endpoint that says exactly what a test tells it to, well-formed or not.

export const call = (id, name, args, index = 0) => ({
  index,
  id,
  type: "function",
  function: { name, arguments: args },
});

export const calls = (...toolCalls) => ({ tool_calls: toolCalls, finish: "tool_calls" });

export const says = (content) => ({ content, finish: "stop" });

/**
 * `script` is a list of steps, or a function of the request's body that gives one. A step is a message with its
 * `finish`, or a Response.
 */
export function scriptedModel(script, { models = ["scripted"] } = {}) {
  const requests = [];
  async function fetch(request) {
    if (request.method === "GET") return Response.json({ data: models.map((id) => ({ id })) });
    const body = await request.json();
    requests.push({ url: request.url, headers: Object.fromEntries(request.headers), ...body });
    const step = await (Array.isArray(script) ? script[requests.length - 1] : script(body));
    return step instanceof Response ? step : respond(step, body.stream);
  }
  return { url: "http://localhost/v1", name: models[0], fetch, requests };
}

export function serveScripted(script, options) {
  const { fetch, requests } = scriptedModel(script, options);
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, fetch);
  return {
    url: `http://127.0.0.1:${server.addr.port}`,
    requests,
    [Symbol.asyncDispose]: () => server.shutdown(),
  };
}

function respond({ finish, ...message }, stream) {
  const usage = { prompt_tokens: 10, completion_tokens: 2 };
  if (!stream) return Response.json({ choices: [{ index: 0, message, finish_reason: finish }], usage });
  const { tool_calls: toolCalls = [], ...text } = message;
  const deltas = [text, ...toolCalls.map((one) => ({ tool_calls: [one] }))];
  const chunks = [
    ...deltas.map((delta) => ({ choices: [{ index: 0, delta }] })),
    { choices: [{ index: 0, delta: {}, finish_reason: finish }] },
    { choices: [], usage },
  ];
  return events(`${chunks.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join("")}data: [DONE]\n\n`);
}

export function events(body) {
  return new Response(body, { headers: { "content-type": "text/event-stream" } });
}
