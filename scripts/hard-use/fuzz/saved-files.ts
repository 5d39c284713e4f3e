// Clients' settings, and the files that one command saves for another.
import { Buffer } from "node:buffer";
import { asObject, tryParse } from "../../../base/json.ts";
import { readServerSet } from "../../../clients/settings/servers.ts";
import { compare, readBaseline } from "../../../experiments/drill/gate.ts";
import { createHandler } from "../../../mod.ts";
import { checksumOf, Compactor } from "../../../trace/compactor.ts";
import { readAnyWay, serve } from "./files.ts";
import { mutate } from "./mutate.ts";
import { post, sessionOf } from "./requests.ts";
import { json, MOCK, MODEL_REQUESTS, read, REQUESTS, rpc, SCHEMA } from "./seeds.ts";
import { once, type Target } from "./target.ts";

const STDIO = { command: "${HOME}/a", args: ["--key", "${env:KEY}"], env: { A: "${B:-c}" }, cwd: "." };
const REMOTE = { type: "http", url: "http://a.invalid/$KEY", headers: { "X-Key": "${input:key}" } };
const SERVERS = { a: { ...STDIO, envFile: ".env" }, b: { ...REMOTE, includeTools: ["a"], disabled: false } };
/** They are only read: no server of theirs is started or reached. */
const SETTINGS: Record<string, string[]> = {
  ".mcp.json": json({ mcpServers: SERVERS }),
  ".vscode/mcp.json": json({ servers: SERVERS, inputs: [{ id: "key", type: "promptString", default: "a" }] }),
  ".gemini/settings.json": json({ mcpServers: SERVERS, mcp: { excluded: ["a"], allowed: ["b"] } }),
  "librechat.yaml": json({ version: "1", mcpServers: SERVERS }),
  "opencode.json": json({
    mcp: { a: { type: "local", command: ["a", "{file:.env}"], environment: { A: "{env:KEY}" } } },
  }),
  "config.toml": [
    '[mcp_servers.a]\ncommand = "a"\nargs = ["-k", \'b\']\nenv = { A = "1" }\nenabled_tools = ["a"]\n' +
    'startup_timeout_sec = 1.5\n[mcp_servers."b.c"]\nurl = """http://a.invalid"""\n' +
    'bearer_token_env_var = "KEY"\n[mcp_servers."b.c".env_http_headers]\nX = "KEY"\n[[a]]\nb = 2026-01-01\n',
  ],
};

const RECORDED = {
  recorded: true,
  paths: { "/home/me/app": ".", "/srv/data": "/tmp/data" },
  tools: MOCK.tools,
  rules: [
    { tool: "ping", exact: true, unless: ["made"], text: "Nothing in /srv/data" },
    { tool: "ping", exact: true, requires: ["made"], text: "/home/me/app/a" },
    { tool: "new_issue", arguments: { id: 1 }, exact: true, sets: "made", data: { id: 1 } },
  ],
};
const STEPS = [
  { system: "Be brief." },
  { tools: ["get_issue"] },
  { user: { $contains: "issue 7" } },
  { reply: "", reasoning: "Hm.", calls: [{ tool: "get_issue", arguments: { id: 7 } }] },
  { tool: "get_issue", result: '[{"id":7}]' },
  { reply: "It is open." },
];
const BOTH_WIRES = {
  format: 1,
  recorded: true,
  conversations: [{ steps: STEPS }, { ignoreContext: true, steps: STEPS.slice(2) }],
  servers: [{ label: "a", url: "http://a.invalid/mcp", tools: MOCK.tools, rules: RECORDED.rules }, {
    label: "b",
    tools: [{ name: "ping" }],
  }],
};
const REWORDED = {
  name: "read_issue",
  description: "Reads",
  arguments: { id: "Which", "owner.email": "Who" },
};
const CATALOGS = {
  catalog: {
    old: "old.json",
    both: ["old.json", "qa"],
    reworded: { extends: "old", tools: { ping: "Says pong", get_issue: REWORDED } },
  },
  cases: [{ id: "a", prompt: "Get issue 7.", expect: "get_issue" }],
};
const ROWS = [{ name: "hang", outcome: "hung" }, { name: "delay", outcome: "recovered" }] as const;

const compactLog = once(() => {
  const compactor = new Compactor();
  return read("fixtures/clients/ai-sdk-two-rounds.jsonl").trim().split("\n").map((line) => {
    const parts = compactor.encode(line, JSON.parse(line));
    return parts ? Buffer.concat(parts).toString() : line;
  }).join("\n");
});

/** Else nearly every change would stop at the checksum. */
function withChecksum(line: string): string {
  const { compact } = asObject(tryParse(line));
  if (!compact || line.includes('{"a":[{"a":')) return line;
  return line.replace(/"crc32":\d+\}$/, `"crc32":${checksumOf([JSON.stringify(compact)])}}`);
}

export const SETTINGS_TARGET: Target = (given) => {
  const [name, seeds] = given.random.pick(Object.entries(SETTINGS));
  for (const folder of [".vscode", ".gemini"]) {
    Deno.mkdirSync(`${given.folder}/${folder}`, { recursive: true });
  }
  given.write(".env", "A=1\n");
  const env = { HOME: given.folder, KEY: "abcdefgh1234" };
  return given.mayRefuse(() => readServerSet(given.file(name, seeds), { cwd: given.folder, env }));
};

export const SAVED_FILE_TARGETS: Record<string, Target> = {
  async "compact-log"(given) {
    const lines = mutate(compactLog(), given.random).split("\n");
    const path = given.write("trace.jsonl", lines.map(withChecksum).join("\n"));
    await given.command("trace", "export", path, "--out", `${given.folder}/whole.jsonl`);
    await readAnyWay(given, path);
  },
  "recorded-rules": (given) =>
    serve(given, { files: [given.file("mock", json(RECORDED))] }, [REQUESTS[4]!, REQUESTS[3]!]),
  "both-wires": (given) =>
    given.mayRefuse(async () => {
      await using lab = await createHandler({ files: [given.file("run", json(BOTH_WIRES))] });
      for (const body of json(...MODEL_REQUESTS)) await given.read(post(lab, "/v1/chat/completions", body));
      for (const path of ["/mcp", "/servers/a/mcp"]) {
        const session = await sessionOf(lab, path);
        for (const body of json(...REQUESTS.slice(0, 5).map((request) => rpc(request)))) {
          await given.read(post(lab, path, body, session));
        }
      }
      await given.read(lab(new Request("http://localhost/_lab/why")));
      given.refused = false;
    }),
  diff(given) {
    const bare = { tools: [{ name: "a", inputSchema: SCHEMA, outputSchema: SCHEMA }] };
    const [seed] = json(given.random.pick([MOCK, bare, bare, BOTH_WIRES]));
    const sides = [given.write("same.json", seed!), given.file("changed.json", [seed!])];
    if (given.random.next() < 0.5) sides.reverse();
    return given.command("diff", ...sides, "--junit", `${given.folder}/diff.xml`);
  },
  "drill-baseline": (given) =>
    given.mayRefuse(async () => {
      compare(
        [...ROWS],
        await readBaseline(given.file("drill.json", json({ v: 1, event: "drill", rows: ROWS }))),
      );
    }),
  "catalog-suite"(given) {
    given.write("old.json", JSON.stringify(MOCK));
    return given.command("eval", "run", given.file("suite", json(CATALOGS)));
  },
};
