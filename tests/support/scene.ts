import assert from "node:assert/strict";
import { diagnose } from "../../mod.ts";
import { rowsOf } from "../../trace/model-rows.ts";

export const FIND = {
  name: "find_parcel",
  description: "Find a parcel.",
  inputSchema: { type: "object", properties: { code: {} } },
};

export const text = (value, isError?) => ({ result: { content: [{ type: "text", text: value }], isError } });
const json = (message) =>
  typeof message === "string" ? message : JSON.stringify({ jsonrpc: "2.0", ...message });

/** Writes a capture exchange by exchange, each after the one before. */
export class Scene {
  rows = [];
  now = Date.UTC(2026, 0, 1);
  messages = [{ role: "user", content: "Where is my parcel?" }];
  tools = [];

  add({ ms = 10, at, ...exchange }) {
    this.rows.push(...rowsOf({ startedAt: at ?? this.now, durationMs: ms, ...exchange }));
    if (at === undefined) this.now += ms + 1;
  }

  /** A session with a server, over `http` or `stdio`. */
  server(transport, name = "post", session = name) {
    let id = 0;
    const send = (message, replies = [], { method = "POST", status = 200, headers = {}, ...more } = {}) => {
      const body = message && json(message);
      const lines = replies.map(json);
      this.add({
        wire: "mcp",
        ...transport === "stdio"
          ? {
            sessionId: `stdio_${session}`,
            request: { body },
            response: { body: lines.join("\n") },
            handled: message ? undefined : [{ request: {}, notes: { event: "stream" } }],
          }
          : {
            request: {
              method: message || method !== "POST" ? method : "GET",
              url: `http://${name}.test/mcp`,
              headers: { "mcp-session-id": session, authorization: "Bearer x" },
              body,
            },
            response: {
              status,
              headers: { "content-type": "text/event-stream", ...headers },
              body: lines.map((line) => `data: ${line}\n\n`).join(""),
            },
          },
        ...more,
      });
    };
    const ask = (method, params, reply?, more?) =>
      send({ id: ++id, method, params }, reply ? [{ id, ...reply }] : [], more);
    const server = {
      send,
      ask,
      noise: (line, more?) =>
        send(undefined, [line], { failure: "The server sent what is not JSON-RPC: …", ...more }),
      greet: (more?) => ask("initialize", {}, { result: { serverInfo: { name } } }, more),
      list: (tools = [FIND]) => ask("tools/list", {}, { result: { tools } }),
      call: (args, reply?, more?) => ask("tools/call", { name: FIND.name, arguments: args }, reply, more),
      cancel: () => send({ method: "notifications/cancelled", params: { requestId: id } }),
      open: (tools = [FIND], prefix = name) => {
        server.greet();
        send({ method: "notifications/initialized" });
        server.list(tools);
        this.offer(tools, prefix);
        return server;
      },
    };
    return server;
  }

  offer(tools, prefix) {
    for (const { name, description, inputSchema: parameters } of tools) {
      this.tools.push({ type: "function", function: { name: `${prefix}_${name}`, description, parameters } });
    }
  }

  modelCalls(args = '{"code":"KX41"}', { name = "post_find_parcel", id = "call_1", headers = {} } = {}) {
    this.#reply({ tool_calls: [{ id, type: "function", function: { name, arguments: args } }] }, headers);
  }

  modelAnswers(result?, answer = "It is in Oslo.", headers = {}) {
    const id = this.messages.at(-1).tool_calls?.[0].id;
    if (id) this.messages.push({ role: "tool", tool_call_id: id, content: result });
    this.#reply({ content: answer }, headers);
  }

  #reply(said, headers) {
    const message = { role: "assistant", ...said };
    const choices = [{ index: 0, message, finish_reason: said.tool_calls ? "tool_calls" : "stop" }];
    this.add({
      wire: "model",
      request: {
        method: "POST",
        url: "http://model.test/v1/chat/completions",
        headers,
        body: JSON.stringify({ model: "m", messages: this.messages, tools: this.tools }),
      },
      response: {
        status: 200,
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ choices }),
      },
    });
    this.messages.push(message);
  }

  /** Asserts that there is one turn, with this anti-pattern or verdict, whose detail and fix match. */
  async is(expected, words = /(?:)/, warnings?) {
    const turns = await diagnose(this.rows);
    assert.deepEqual(turns.map((turn) => turn.antipattern_id ?? turn.verdict), [expected], turns[0]?.detail);
    assert.match(`${turns[0].detail} ${turns[0].fix}`, words);
    if (warnings) assert.deepEqual(turns[0].warnings.map((warning) => warning.antipattern_id), warnings);
  }
}
