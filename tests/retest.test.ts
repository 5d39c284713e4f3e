import assert from "node:assert/strict";
import { failureIn } from "../experiments/retest/failure.ts";
import { planFor, retest } from "../experiments/retest/retest.ts";
import { baseUrl, urlBelow } from "../wires/client/url.ts";
import { wireNamed } from "../wires/wires.ts";
import { QUIRKS } from "../mock/model/quirks.ts";
import { createHandler, sendViaChat } from "../mod.ts";
import { diagnoseEntries } from "../diagnosis/diagnoser.ts";
import { offer, tool, TOOLS, YOKOHAMA } from "./support/model.ts";
import { runCli, spawnLab, tempDir } from "./support/process.ts";
import { jsonl, rowAt } from "./support/traces.ts";

async function retestRows(rows, fetch) {
  const [diagnosed] = await Array.fromAsync(
    diagnoseEntries(rows.map((row, at) => ({ row, source: "t", position: at + 1 }))),
  );
  if (diagnosed.diagnosis.verdict !== "ANTIPATTERN") return undefined;
  const failure = await failureIn(diagnosed);
  if (typeof failure === "string") return { skipped: failure };
  const endpoint = { url: "http://localhost/v1", keyFor: () => "own-key", timeoutMs: 20_000, fetch };
  return await retest(planFor(failure, 5), endpoint);
}

const withResult = ({ hypotheses }, wanted) =>
  hypotheses.filter(({ result }) => result === wanted).map(({ change }) => change);

const CURES = {
  "tool-parser-off": ["tool_choice_required"],
  "max-128-tools": ["fewer_tools"],
  "drops-index": ["not_streamed"],
  "reuses-index": ["not_streamed"],
};

Deno.test("each quirk that breaks a turn is reproduced, and only its true cure is confirmed", async () => {
  const broken = [];
  for (const { name, needs = [] } of QUIRKS) {
    const filler = Array.from(
      { length: 130 },
      (_, i) => ({ name: `filler_${i}`, inputSchema: { type: "object" } }),
    );
    const own = TOOLS.map(({ parameters, ...rest }) => ({ ...rest, inputSchema: parameters }));
    await using lab = await createHandler(
      needs.includes("over 128 tools") ? { mock: { tools: [...own, ...filler] } } : {},
    );
    const { rows } = await sendViaChat({
      lab,
      modelName: `lab-model:${name}`,
      prompt: needs.includes("parallel calls") ? `${YOKOHAMA} and Matsudo` : YOKOHAMA,
      system: "Be brief.",
      toolChoice: needs.includes("forced tool_choice") ? "required" : undefined,
    });
    const paths = new Set();
    const result = await retestRows(
      rows,
      (request) => paths.add(new URL(request.url).pathname) && lab(request),
    );
    if (!result) continue;
    broken.push(name);
    assert.equal(result.baseline?.reproduced, 5, `${name}: ${JSON.stringify(result)}`);
    assert.deepEqual(withResult(result, "confirmed"), CURES[name] ?? [], name);
    assert.ok(withResult(result, "rejected").includes("no_system_prompt"), name);
    assert.deepEqual([...paths], ["/v1/chat/completions"]);
  }
  assert.deepEqual(Object.keys(CURES).filter((name) => !broken.includes(name)), []);
  assert.ok(broken.length >= QUIRKS.length - 3, String(broken));
});

const PROMISE = "I'll call the find_municipalities tool now.";
const OFFERED = [
  tool("find_municipalities", "Find municipalities by name.", { query: { type: "string", minLength: 3 } }),
  ...TOOLS.slice(1),
];
const messages = [{ role: "system", content: "Rules." }, { role: "user", content: YOKOHAMA }];
const name = "find_municipalities";

/** A request on each wire, and its reply with either a promise or a call. */
const WIRES = {
  "/v1/chat/completions": {
    body: { messages, tools: offer(OFFERED) },
    says: (content) => ({ choices: [{ message: { content }, finish_reason: "stop" }] }),
    calls: (input) => ({
      choices: [{
        message: { tool_calls: [{ id: "c", function: { name, arguments: JSON.stringify(input) } }] },
        finish_reason: "tool_calls",
      }],
    }),
  },
  "/v1/responses": {
    body: {
      instructions: "Rules.",
      input: YOKOHAMA,
      tools: OFFERED.map((one) => ({ type: "function", ...one })),
    },
    says: (text) => ({
      status: "completed",
      output: [{ type: "message", content: [{ type: "output_text", text }] }],
    }),
    calls: (input) => ({
      status: "completed",
      output: [{ type: "function_call", call_id: "c", name, arguments: JSON.stringify(input) }],
    }),
  },
  "/v1/messages": {
    body: {
      system: "Rules.",
      messages: messages.slice(1),
      tools: OFFERED.map(({ parameters, ...rest }) => ({ ...rest, input_schema: parameters })),
    },
    says: (text) => ({ content: [{ type: "text", text }], stop_reason: "end_turn" }),
    calls: (input) => ({ content: [{ type: "tool_use", id: "c", name, input }], stop_reason: "tool_use" }),
  },
  "/api/chat": {
    body: { messages, tools: offer(OFFERED) },
    says: (content) => ({ message: { content }, done: true }),
    calls: (input) => ({ message: { tool_calls: [{ function: { name, arguments: input } }] }, done: true }),
  },
};
const CHAT = "/v1/chat/completions";
const GOOD = { query: "Yokohama" };

function promised(path, more = {}, fields = {}) {
  const { body, says } = WIRES[path];
  const request = {
    method: "POST",
    url: `http://captured.invalid${path}?key=[REDACTED]`,
    headers: { authorization: "Bearer [REDACTED]", "x-api-key": "[REDACTED]", cookie: "[REDACTED]" },
    body: JSON.stringify({ model: "m", stream: true, ...body, ...more }),
  };
  const response = { status: 200, body: JSON.stringify(says(PROMISE)) };
  return [rowAt(0, { event: "chat.completions", wire: "model", request, response, ...fields })];
}

const CURED_BY = {
  not_streamed: (text) => text.includes('"stream":false'),
  tool_choice_required: (text) => /"tool_choice":(?:"required"|\{"type":"any"\})/.test(text),
  fewer_tools: (text) => !text.includes("find_stations"),
  simple_schemas: (text) => !text.includes("minLength"),
  no_system_prompt: (text) => !text.includes("Rules."),
};

Deno.test("on each wire, the one change that cures a model is confirmed and the others are rejected", async () => {
  for (const [path, { says, calls }] of Object.entries(WIRES)) {
    const possible = Object.keys(CURED_BY).filter((id) =>
      path !== "/api/chat" || id !== "tool_choice_required"
    );
    for (const change of possible) {
      const result = await retestRows(promised(path), async (request) => {
        assert.equal(request.url, `http://localhost${path}`);
        return Response.json(CURED_BY[change](await request.text()) ? calls(GOOD) : says(PROMISE));
      });
      assert.deepEqual(withResult(result, "confirmed"), [change], `${path}: ${result.conclusion}`);
      assert.deepEqual(withResult(result, "rejected"), possible.filter((id) => id !== change));
      assert.equal(result.requests, 5 * (possible.length + 1));
    }
  }
});

Deno.test("a failure that does not come back confirms nothing, and costs no further request", async () => {
  const result = await retestRows(promised(CHAT), () => Response.json(WIRES[CHAT].calls(GOOD)));
  assert.deepEqual([result.requests, result.baseline.passed], [5, 5]);
  assert.deepEqual(withResult(result, "undecided"), Object.keys(CURED_BY));
});

Deno.test("errors, an answer without a call, and arguments that fit only the simplified schema are no cure", async () => {
  const { says, calls } = WIRES[CHAT];
  const { hypotheses: [streamed, forced, , simple, bare] } = await retestRows(
    promised(CHAT),
    async (request) => {
      const text = await request.text();
      if (CURED_BY.not_streamed(text)) return new Response("Slow down", { status: 429 });
      if (CURED_BY.tool_choice_required(text)) return new Response("Bad tool_choice", { status: 400 });
      if (CURED_BY.simple_schemas(text)) return Response.json(calls({ query: "Y" }));
      return Response.json(says(CURED_BY.no_system_prompt(text) ? "It is a city." : PROMISE));
    },
  );
  for (const one of [streamed, forced]) {
    assert.deepEqual([one.result, one.errors, one.failed], ["undecided", 5, 0]);
  }
  assert.deepEqual([simple.failures, bare.failures], [{ ARGUMENTS_BREAK_SCHEMA: 5 }, { NO_CALL: 5 }]);
});

Deno.test("no captured credential is sent, and no tool that the provider would run", async () => {
  const hosted = { type: "mcp", server_url: "http://tools.invalid", authorization: "[REDACTED]" };
  for (const [path, { body, says }] of Object.entries(WIRES)) {
    const sent = [];
    const more = { tools: [...body.tools, hosted], mcp_servers: [hosted], api_key: "[REDACTED]" };
    const { notes } = await retestRows(promised(path, more), async (request) => {
      sent.push(`${request.url} ${[...request.headers]} ${await request.text()}`);
      return Response.json(says(PROMISE));
    });
    assert.doesNotMatch(sent.join(), /REDACTED|tools\.invalid/);
    assert.match(sent[0], path === "/v1/messages" ? /x-api-key,own-key/ : /Bearer own-key/);
    assert.match(notes[0], /mcp_servers, api_key, mcp/);
  }
});

Deno.test("a request whose words are masked, or that writes to a stored conversation, is not sent", async () => {
  assert.match((await retestRows(promised(CHAT, {}, { user_text_omitted: true }))).skipped, /words/);
  assert.match((await retestRows(promised("/v1/responses", { conversation: "c" }))).skipped, /stores/);
});

Deno.test("an origin, a base and a whole URL all lead to the wire's path", () => {
  const urlFor = (url, wire) => urlBelow(baseUrl(url), wireNamed(wire).address.path);
  for (
    const given of ["", "/", "/v1", "/v1/chat/completions", "/v1/messages", "/v1/responses", "/api/chat"]
  ) {
    assert.equal(urlFor(`http://h/p${given}`, "ollama.chat").href, "http://h/p/api/chat");
    assert.equal(urlFor(`http://h/p${given}?v=1`, "messages").href, "http://h/p/v1/messages?v=1");
  }
});

Deno.test("why --retest announces its requests, prints the table, and calls no tool", async () => {
  await using lab = await spawnLab();
  using dir = tempDir();
  const { rows } = await sendViaChat({ lab, modelName: "lab-model:drops-index", prompt: YOKOHAMA });
  const why = (...more) => runCli(["why", dir.write("t.jsonl", jsonl(rows)), ...more]);
  const before = lab.rows().length;
  const json = await why("--retest", "--model", lab.url, "--json");
  const { requests } = JSON.parse(json.stdout).turns[0].retest;
  assert.equal(json.code, 1);
  assert.match(json.stderr, new RegExp(`up to ${requests} requests`));
  assert.deepEqual(
    lab.rows().slice(before).map(({ event }) => event),
    Array(requests).fill("chat.completions"),
  );
  assert.match((await why("--retest", "--model", lab.url)).stdout, /Streaming breaks it +confirmed +5\/5/);
  assert.match((await why("--model", lab.url)).stderr, /--model needs --retest/);

  const refused = await why("--retest", "--model", lab.url, "--model-name", "lab-model:none");
  assert.equal(refused.code, 2);
  assert.match(refused.stdout, /DELTA_WITHOUT_INDEX/);
  assert.match(refused.stderr, /Nothing could be retested. HTTP 404/);
});
