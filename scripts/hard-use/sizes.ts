import { stringify } from "yaml";
import { spelled } from "../../base/json.ts";
import { prepare } from "../bench/load.ts";
import type { Section } from "../bench/report.ts";
import { Checks } from "./checks.ts";
import { read, SCHEMA } from "./fuzz/seeds.ts";
import { inTime, KINDS, startFront } from "./peers.ts";
import { type Ended, runLab, startServer } from "./processes.ts";

const CAP = { memoryMib: 1024 };

function times<T>(count: number, make: (n: number) => T): T[] {
  return Array.from({ length: count }, (_, n) => make(n));
}

/** Ten times what a large real use has. Each result must show that the last part of the input was read. */
export async function sizes(): Promise<Section> {
  const checks = new Checks();
  const run = (...args: string[]): Promise<Ended> => runLab(args, CAP);
  const write = (name: string, content: unknown): string => {
    Deno.writeTextFileSync(name, spelled(content));
    return name;
  };
  async function served(file: string, ...call: string[]): Promise<Ended> {
    await using lab = await startServer(["serve", "--quiet", file], CAP);
    return await run("call", `${lab.url}/mcp`, ...call);
  }
  const tools = times(
    5000,
    (n) => ({
      name: `get_${n}`,
      description: `Reads kind${n}`,
      inputSchema: SCHEMA,
      outputExample: `kind${n}`,
    }),
  );
  const yaml = stringify({ tools }, { aliasDuplicateObjects: false });
  await checks.expect(
    "5,000 tools in YAML: serve, call",
    /^exit 0: [^]*kind4999/,
    () => served(write("tools.yaml", yaml), "get_4999", "id=1"),
  );
  await checks.expect(
    "5,000 tools: search",
    /^exit 0: [^]*get_4999/,
    () => run("search", "kind4999", write("tools.json", { tools })),
  );
  await checks.expect(
    "5,000 tools: doctor",
    /^exit [01]: [^]*5,?000 tools/,
    () => run("doctor", "tools.json"),
  );
  const rules = times(10_000, (n) => ({ tool: "get", arguments: { id: n }, text: `answer ${n}` }));
  await checks.expect(
    "10,000 rules",
    /^exit 0: [^]*answer 9999/,
    () => served(write("rules.json", { tools: [{ name: "get" }], rules }), "get", "id:=9999"),
  );
  const responses = {
    200: { description: "", content: { "application/json": { schema: SCHEMA.$defs.user } } },
  };
  const paths = Object.fromEntries(
    times(5000, (n) => [`/a${n}`, { get: { operationId: `op${n}`, responses } }]),
  );
  const spec = { openapi: "3.0.3", info: { title: "A", version: "1" }, paths };
  await checks.expect(
    "5,000 OpenAPI operations",
    /^exit 0: [^]*email/,
    () => served(write("spec.json", spec), "op4999"),
  );

  for (const kind of KINDS) {
    await using server = await startFront(kind, [], [], CAP);
    const { headers, body } = await prepare(server.port);
    const post = async (path: string, text: string): Promise<string> => {
      const response = await inTime(fetch(server.url + path, { method: "POST", headers, body: text }));
      return `${response.status} ${await response.text()}`;
    };
    await checks.expect(
      `${kind}: an argument of 5 MB`,
      /^200 [^]*"result":\[\]/,
      () => post("/mcp", body.replace("Yokohama", "word ".repeat(1e6))),
    );
    const history = times(
      2000,
      (n) => ({ role: n % 2 ? "assistant" : "user", content: "word ".repeat(1000) }),
    );
    const request = {
      model: "lab-model",
      messages: [...history, { role: "user", content: "Get the invoice with id 7" }],
      tools: [...tools.slice(0, 1000), { name: "get_invoice", description: "" }].map((
        { name, description },
      ) => ({
        type: "function",
        function: { name, description, parameters: SCHEMA },
      })),
    };
    await checks.expect(
      `${kind}: a chat of 2,000 messages and 1,000 tools`,
      /^200 [^]*get_invoice/,
      () => post("/v1/chat/completions", JSON.stringify(request)),
    );
    await checks.expect(`${kind}: the trace pages after them`, /^200 200$/, async () => {
      const list = await inTime(fetch(`${server.url}/traces`));
      const turn = await inTime(fetch(server.url + /href="(\/traces\/[^"?]+)"/.exec(await list.text())![1]));
      await turn.text();
      return `${list.status} ${turn.status}`;
    });
  }

  const turn =
    (await run("chat", "Find municipalities named Yokohama", "--chat-id", "CHAT", "--log", "turn.jsonl"),
      await Deno.readTextFile("turn.jsonl"));
  const later = (text: string, n: number): string =>
    text.replace(/\d{4}-\d\d-\d\dT[\d:.]+Z/g, (at) => new Date(Date.parse(at) + n * 600_000).toISOString());
  write("trace.jsonl", times(5000, (n) => later(turn, n).replaceAll("CHAT", `chat_${n}`)).join(""));
  await checks.expect(
    "a trace of 5,000 turns: why",
    /^exit 0: [^]*chat_4999/,
    () => run("why", "trace.jsonl"),
  );
  await checks.expect(
    "a trace of 5,000 turns: report",
    /^exit 0/,
    () => run("report", "trace.jsonl", "--out", "site"),
  );
  const entries = JSON.stringify(JSON.parse(read("fixtures/cases/healthy-open-webui.har")).log.entries).slice(
    1,
    -1,
  );
  write("large.har", `{"log":{"entries":[${times(1000, (n) => later(entries, n))}]}}`);
  await checks.expect(
    "a HAR file of 1,000 turns: why",
    /^exit 0: [^]*1,?000 /,
    () => run("why", "large.har"),
  );
  const cases = times(1000, (n) => ({ prompt: `Find stations in ${10_000 + n}`, expect: "find_stations" }));
  write("suite.json", { catalog: ["real-estate"], cases });
  await checks.expect(
    "a suite of 1,000 cases: eval run",
    /^exit 0: [^]*1,?000/,
    () => run("eval", "run", "suite.json", "--html", "eval.html"),
  );
  return checks.summary(`each gives the right result within ${CAP.memoryMib} MiB`);
}
