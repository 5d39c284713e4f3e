// The files that commands read.
import { createHandler, type LabOptions } from "../../../mod.ts";
import { readTrace } from "../../../trace/read/read-trace.ts";
import { tracePages } from "../../../web/pages/traces/routes.ts";
import { MemoryRows } from "../../../store/memory-rows.ts";
import { post, send, sessionOf } from "./requests.ts";
import {
  bothForms,
  BUILT_IN_CALLS,
  json,
  MOCK,
  read,
  readAll,
  REQUESTS,
  ROOT,
  rpc,
  SCHEMA,
} from "./seeds.ts";
import { type Case, once, type Target } from "./target.ts";

const QUESTION = JSON.stringify({
  id: "simple_python_0",
  question: [[{ role: "user", content: "Get issue 7." }]],
  function: [{ name: "get.issue", description: "Read", parameters: { ...SCHEMA, type: "dict" } }],
});
const ANSWER =
  '{"id":"simple_python_0","ground_truth":[{"get.issue":{"id":[7],"owner":["",{"email":["a"]}]}}]}';
const FAULTY = {
  ...MOCK,
  faults: [{ tool: "ping", call: 1, fault: "hang" }, { tool: "ping", fault: "expiredSession" }],
  expect: [{ order: ["ping", "get_issue"] }, { called: "ping", times: 2, arguments: { a: 1 } }, {
    noMisses: true,
  }],
};
const CALL = { id: "c1", type: "function", function: { name: "get_issue", arguments: '{"id":7}' } };
const PYTHON_FIXTURE = {
  id: "a",
  settings: { model: "m" },
  expected: { verdict: "PASS" },
  openai: {
    request: {
      messages: [],
      tools: [{ type: "function", function: { name: "get_issue", parameters: SCHEMA } }],
    },
    completion: { choices: [{ finish_reason: "tool_calls", message: { tool_calls: [CALL] } }] },
    followup: { request: { messages: [{ role: "tool", tool_call_id: "c1", content: "7" }] } },
  },
  mcp: [{ http: { request: rpc(REQUESTS[1]!), status: 200, response: { id: 1, result: { content: [] } } } }],
};
const PYTHON_JUDGMENT = {
  kind: "choice",
  options: ["a", "b"],
  raw_completion: '{"choice":"a","probabilities":{"a":0.6,"b":0.4}}',
  ground_truth: "a",
};
const PYTHON_ROW = {
  at: "2026-01-01T00:00:00Z",
  event: "tools/call",
  tool: "ping",
  arguments: {},
  result: [],
};
const TRACE = `${ROOT}fixtures/clients/librechat-healthy.jsonl`;

const hars = once(() => ["cases", "reports"].flatMap((name) => readAll(`fixtures/${name}`, /\.har$/)));
const traces = once(() => [...readAll("fixtures/clients", /\.jsonl$/), ...json(PYTHON_ROW)]);
let outputs: Promise<Record<"trials" | "summary" | "answers", string>> | undefined;

/** Formats that only the lab writes get their seeds from a run. */
function written(given: Case): NonNullable<typeof outputs> {
  return outputs ??= (async () => {
    const [trials, answers] = [`${given.folder}/seed-trials.jsonl`, `${given.folder}/seed-answers.jsonl`];
    await given.command(
      "eval",
      "run",
      `${ROOT}examples/eval/compare.yaml`,
      "--limit",
      "1",
      "--jsonl",
      trials,
    );
    await given.command("judge", "run", "--log", answers);
    const { readResults } = await import("../../../experiments/results/read.ts");
    return {
      trials: await Deno.readTextFile(trials),
      summary: JSON.stringify(await readResults(trials)),
      answers: (await Deno.readTextFile(answers)).split("\n").slice(0, 6).join("\n"),
    };
  })();
}

/** Starts a lab, and uses all that it serves. */
export function serve(given: Case, options: LabOptions, requests = REQUESTS): Promise<void> {
  return given.mayRefuse(async () => {
    await using lab = await createHandler(options);
    const session = await sessionOf(lab);
    const listed = JSON.parse(
      await given.read(post(lab, "/mcp", JSON.stringify(rpc(REQUESTS[0]!)), session)),
    );
    const names: string[] = listed.result.tools.slice(0, 6).map(({ name }: { name: string }) => name);
    for (
      const request of [
        ...requests,
        ...names.map((name) => ["tools/call", { name }] as typeof REQUESTS[0]),
      ]
    ) {
      await given.read(post(lab, "/mcp", JSON.stringify(rpc(request)), session));
    }
    await given.read(send(lab, "/", { headers: { accept: "text/html" } }));
    await given.read(post(lab, "/api/chat", '{"prompt":"Get issue 7, or the History"}'));
    given.refused = false;
  });
}

export async function readAnyWay(given: Case, path: string): Promise<void> {
  await given.command("why", path);
  await given.random.pick([
    () => given.command("trace", "ls", path),
    () => given.command("trace", "show", String(given.random.int(1, 6)), path),
    () => given.command("trace", "find", "call_1", path),
    () => given.command("trace", "timeline", path),
    () => given.command("trace", "export", path),
    () => given.command("record", path),
    () => given.command("record", path, "--both-wires"),
    () => given.command("verify", given.write("expect.json", JSON.stringify(FAULTY)), path),
    () => given.command("eval", "replay", path, "--suite", `${ROOT}examples/eval/tracker-suite.yaml`),
    () => given.command("report", path, "--out", `${given.folder}/site`),
  ])();
  await given.mayRefuse(async () => {
    const rows = new MemoryRows(2 ** 26);
    for await (const { row } of readTrace(path)) rows.append("", JSON.stringify(row));
    const pages = tracePages(rows);
    const get = (page: string): Promise<string> =>
      given.read(pages.fetch(new Request(`http://localhost${page}`), { scope: "" }));
    const turn = /href="(\/traces\/[^"?/]+)"/.exec(await get("/traces"))?.[1];
    for (const page of turn ? [turn, `${turn}/mock.yaml`] : []) await get(page);
  });
}

export const FILE_TARGETS: Record<string, Target> = {
  "mock-file": (given) =>
    serve(given, { files: [given.file("mock", json(MOCK, { ...MOCK, verbatim: true }))] }),
  /** These are not served, since their faults would hang or fail a call, as they are meant to. */
  async "mock-checks"(given) {
    const reply = JSON.stringify({ jsonrpc: "2.0", id: 1, result: { tools: MOCK.tools } });
    const saved = `HTTP/1.1 200 OK\r\n\r\nevent: message\ndata: ${reply}\n\n`;
    const yaml = ["recording", "scenario", "real-server"].flatMap((name) =>
      bothForms(`examples/agent-ci/${name}.yaml`)
    );
    const path = given.file("mock", [...json(FAULTY, FAULTY, FAULTY, MOCK.tools), saved, ...yaml]);
    await given.command("doctor", path, "--client", given.random.pick(["openwebui", "librechat"]));
    await given.command("verify", path, TRACE);
    await given.command("search", "issue", path);
  },
  openapi: (given) =>
    serve(given, { files: [given.file("spec", bothForms("fixtures/openapi/plants.yaml"))] }, []),
  trace: (given) => readAnyWay(given, given.file("trace.jsonl", traces())),
  har: (given) => readAnyWay(given, given.file("trace.har", hars())),
  "compose-log"(given) {
    const log = 'lab-1  | 2026-01-01T00:00:00.123456789Z chat_id=c1 {"a":1}\n' +
      '{"source":"docker-compose","at":"2026-01-01T00:00:00+09:00","container":"a","message":"call_1"}\n';
    return given.command("trace", "timeline", given.file("compose.log", [log]));
  },
  suite(given) {
    given.write("tracker.yaml", read("examples/eval/tracker.yaml"));
    const seeds = ["tracker-suite", "compare"].flatMap((name) => bothForms(`examples/eval/${name}.yaml`));
    return given.command("eval", "run", given.file("suite", seeds), "--dry-run");
  },
  bfcl(given) {
    const inAnswer = given.random.next() < 0.4;
    const question = inAnswer ? given.write("q.json", QUESTION) : given.file("q.json", [QUESTION]);
    const answer = inAnswer ? given.file("a.json", [ANSWER]) : given.write("a.json", ANSWER);
    return given.command("eval", "run", question, "--answers", answer);
  },
  async results(given) {
    const { trials, summary } = await written(given);
    const [path, good] = [given.file("results.json", [trials, summary]), given.write("good.jsonl", trials)];
    const out = ["html", "csv"].flatMap((kind) => [`--${kind}`, `${given.folder}/out.${kind}`]);
    await given.command("eval", "replay", path, ...out);
    given.refused = false;
    await given.command("eval", "replay", good, "--baseline", path);
    await given.command("report", path, "--out", `${given.folder}/site`);
  },
  "python-fixture": (given) => given.command("eval", "replay", given.file("a.json", json(PYTHON_FIXTURE))),
  "judge-set"(given) {
    const set = JSON.parse(read("fixtures/judge/routing.json"));
    return given.command(
      "judge",
      "run",
      given.file("set.json", json({ ...set, cases: set.cases.slice(0, 2) })),
    );
  },
  async "judge-log"(given) {
    const path = given.random.next() < 0.6
      ? given.file("answers.jsonl", [(await written(given)).answers])
      : given.file("answer.json", json(PYTHON_JUDGMENT));
    await given.command("judge", "replay", path, "--html", `${given.folder}/out.html`);
  },
  inventory(given) {
    const { invoices } = JSON.parse(read("fixtures/inventory.json")).families;
    const inventory = given.file("inventory.json", json({ format: 1, families: { invoices } }));
    return serve(given, { inventory, search: true }, BUILT_IN_CALLS);
  },
  "qa-data"(given) {
    const names = ["bugs.json", "test_cases.json"];
    for (const name of names) given.write(name, read(`fixtures/qa/${name}`));
    const name = given.random.pick(names);
    given.file(name, [read(`fixtures/qa/${name}`)]);
    return serve(given, { qaData: given.folder }, BUILT_IN_CALLS);
  },
  wikipedia(given) {
    const wikipediaFixture = given.file("wiki.json", [read("fixtures/wikipedia/yokohama_extract.json")]);
    return serve(given, { wikipediaFixture }, BUILT_IN_CALLS);
  },
};
