// Writes one healthy turn on both wires, with the changes that a case asks for.
import { FIND, Scene, text } from "../support/scene.ts";

export const PROMPT = "Where is parcel KX41?";
export const RESULT = "Parcel KX41 left Bergen on Monday, and waits at the depot in Oslo until Friday.";
export const TOOL = {
  ...FIND,
  inputSchema: { type: "object", properties: { code: { type: "string" } }, required: ["code"] },
};
const JSON_TYPE = { "content-type": "application/json" };
const STEPS = ["greet", "list", "first", "call", "second"];

export const call = (args = '{"code":"KX41"}', name = TOOL.name, id = "call_1") => ({
  id,
  type: "function",
  function: { name, arguments: args },
});
export const calls = (...args) => ({ tool_calls: [call(...args)] });
export const says = (content, more?) => ({ content, ...more });
export const refuses = (status, message) => ({ status, body: { error: { code: -32000, message } } });
export const streams = (deltas, finish?) => ({
  sse: [...deltas.map((delta) => ({ delta })), ...finish ? [{ delta: {}, finish_reason: finish }] : []]
    .map((choice) => ({ choices: [{ index: 0, ...choice }] })),
});

export class Capture extends Scene {
  override messages = [{ role: "user", content: PROMPT }];
  #id = 0;

  /** An HTTP exchange. `status: null` is no response, and the rest of `reply` goes to the exchange. */
  http(wire, request, { status = 200, headers, body, sse, ...more }) {
    const events = sse?.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
    const response = status === null ? undefined : {
      status,
      headers: { ...sse ? { "content-type": "text/event-stream" } : JSON_TYPE, ...headers },
      body: events ?? (typeof body === "object" ? JSON.stringify(body) : body ?? ""),
    };
    this.add({
      wire,
      request: { method: "POST", ...request, body: JSON.stringify(request.body) },
      response,
      ...more,
    });
  }

  mcp(method, params, { result, error, session = method !== "initialize", ...reply }) {
    const id = ++this.#id;
    const headers = { authorization: "Bearer x", ...session && { "mcp-session-id": "s1" } };
    this.http("mcp", { url: "http://post.test/mcp", headers, body: { jsonrpc: "2.0", id, method, params } }, {
      body: (result ?? error) && { jsonrpc: "2.0", id, result, error },
      headers: { "mcp-session-id": "s1" },
      ...reply,
    });
  }

  /** A request to the MCP server that carries no message. */
  probe(method, reply, headers = {}) {
    const request = {
      method,
      url: "http://post.test/mcp",
      headers: { accept: "text/event-stream", ...headers },
    };
    this.http("mcp", request, reply);
  }

  model(request, { content, tool_calls, reasoning_content, finish, usage, ...reply }) {
    const message = { role: "assistant", content, tool_calls, reasoning_content };
    const choices = [{ index: 0, message, finish_reason: finish ?? (tool_calls ? "tool_calls" : "stop") }];
    const body = { model: "m", messages: this.messages, ...request };
    this.http("model", { url: "http://model.test/v1/chat/completions", body }, {
      body: { choices, usage },
      ...reply,
    });
    this.messages.push(message);
  }
}

/**
 * `greet`, `list`, `first`, `call` and `second` replace the replies of a healthy turn, and `until` ends it at one of
 * them. `sent` changes the tools/call, `told` the tool message, and `after` adds rows behind a step.
 */
export function capture(changes) {
  const scene = new Capture();
  if (typeof changes === "function") return changes(scene), scene.rows;
  const { listed = [TOOL], offered = listed, first = calls(), until, after, observed } = changes;
  const tools = offered.map(({ name, description, inputSchema: parameters }) => ({
    type: "function",
    function: { name, description, parameters },
  }));
  const request = { tools, ...changes.request };
  const steps = {
    greet: () =>
      scene.mcp(
        "initialize",
        { protocolVersion: "2025-11-25" },
        changes.greet ?? {
          result: { protocolVersion: "2025-11-25", serverInfo: { name: "post" } },
        },
      ),
    list: () => scene.mcp("tools/list", {}, changes.list ?? { result: { tools: listed } }),
    first: () => scene.model(request, first),
    call: () =>
      scene.mcp(
        "tools/call",
        { name: TOOL.name, arguments: { code: "KX41" }, ...changes.sent },
        changes.call ?? text(RESULT),
      ),
    second: () => {
      if (first.sse) scene.messages.splice(-1, 1, { role: "assistant", ...calls() });
      scene.messages.push({ role: "tool", tool_call_id: "call_1", content: RESULT, ...changes.told });
      scene.model(request, changes.second ?? says("It is in Oslo."));
    },
  };
  const last = until ?? (first.tool_calls || first.sse ? "second" : "first");
  after?.start?.(scene);
  for (const step of STEPS.slice(0, STEPS.indexOf(last) + 1)) {
    if (changes[step] !== null) steps[step]();
    after?.[step]?.(scene, request);
  }
  if (!observed) return scene.rows;
  const meta = { prompt: PROMPT, antipattern_id: observed };
  return [...scene.rows, { v: 1, at: new Date(scene.now).toISOString(), event: "observation", meta }];
}

/** A turn on the Responses API, a request and its reply's output at a time. */
export const responses = (...rounds) => (scene) =>
  rounds.forEach(([request, output], at) =>
    scene.http(
      "model",
      { url: "http://model.test/v1/responses", body: { model: "m", input: PROMPT, ...request } },
      Array.isArray(output)
        ? { body: { id: `r${at}`, object: "response", status: "completed", output } }
        : output,
    )
  );
export const ANSWER = {
  type: "message",
  role: "assistant",
  content: [{ type: "output_text", text: "In Oslo." }],
};
export const HOSTED = { tools: [{ type: "mcp", server_label: "post", server_url: "https://post.test/mcp" }] };
export const HOSTED_CALL = { server_label: "post", name: TOOL.name, arguments: '{"code":"KX41"}' };
export const HOSTED_RUN = [{ type: "mcp_call", id: "m1", output: RESULT, ...HOSTED_CALL }, ANSWER];
