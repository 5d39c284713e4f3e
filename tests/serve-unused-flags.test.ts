import assert from "node:assert/strict";
import { unusedFlags } from "../cli/serve/unused-settings.ts";
import { LAB_SETTINGS } from "../app/settings.ts";
import { ROOT, runCli, tempDir } from "./support/process.ts";

const FIXTURE = `${ROOT}fixtures/wikipedia/yokohama_extract.json`;

function warnings(flags, mock) {
  return unusedFlags(flags, { ...LAB_SETTINGS.parse({}), ...flags }, mock).join("\n");
}

Deno.test("a flag is warned of where it does nothing, and not once it has what it needs", () => {
  const cases = [
    [{ token: "t", port: 1, stdio: true }, /^--port and --token have no effect on stdio/, { stdio: false }],
    [{ corpus: "docs", stdio: true }, /^--corpus .* no mock model/, { stdio: false }],
    [{ traceMb: 1, stdio: true }, /^--trace-mb/, { database: "postgres://db" }],
    [{ sessionTtl: 1, revisions: ["2026-07-28"] }, /^--session-ttl/, { revisions: ["2025-11-25"] }],
    [{ logMaxMb: 1, logKeep: 1 }, /^--log-max-mb and --log-keep .* without --log\.$/, { modelLog: "m" }],
    [{ log: "l", logKeep: 1 }, /^--log-keep .* without --log-max-mb/, { logMaxMb: 1 }],
    [{ retentionDays: 1 }, /without --database/, { database: "postgres://db" }],
    [{ llmApiKey: "k", llmModel: "m" }, /^--llm-model and --llm-api-key .* llm\.$/, { strategy: "llm" }],
    [{ strategy: "llm", llmApiKey: "k", apiKeyEnv: "K" }, /^--api-key-env/, { llmApiKey: undefined }],
    [{ fixtures: "f", strategy: "static" }, /^--fixtures .* static/, { strategy: "fixtures" }],
    [{ maxFileMb: 1 }, /^--max-file-mb/, { files: ["mock.yaml"] }],
    [{ wikiCacheTtl: 1, tools: ["qa"] }, /^--wiki-cache-ttl .* outside the \/wiki page/, {
      tools: undefined,
    }],
    [{ wikiFetchLimit: 1, inventory: "i" }, /tools are not served/, { tools: ["wikipedia"] }],
    [{ wikiUserAgent: "a", wikipediaFixture: "f" }, /^--wiki-user-agent/, { wikipediaFixture: undefined }],
    [{ wikiCacheTtl: 1, wikiCacheSize: 0 }, /^--wiki-cache-ttl/, { wikiCacheSize: 1 }],
  ];
  for (const [flags, warning, cure] of cases) {
    assert.match(warnings(flags), warning);
    assert.equal(warnings({ ...flags, ...cure }), "");
  }
  assert.match(warnings({ sharedSequence: true }, { sequence: [] }), /^--shared-sequence/);
  assert.equal(warnings({ sharedSequence: true }, { sequence: [{}] }), "");
  assert.equal(warnings({ wikipediaFixture: "f" }, { standalone: false, sequence: [] }), "");
  assert.equal(warnings({ wikiCacheTtl: 0, wikiCacheSize: 0 }), "");
});

Deno.test("serve warns of unused flags beside a mock file, and not of the same variables", async () => {
  using dir = tempDir();
  const serve = ["serve", "--stdio", dir.write("mock.yaml", "tools:\n  - name: ping\n")];
  const env = { MCP_TOOLCALL_LAB_WIKIPEDIA_FIXTURE: FIXTURE, LAB_LLM_API_KEY: "planted", PORT: "1" };
  const [flagged, quiet] = await Promise.all([
    runCli([...serve, "--wikipedia-fixture", FIXTURE, "--llm-api-key", "planted"]),
    runCli(serve, { env }),
  ]);
  assert.deepEqual([flagged.code, flagged.stdout, quiet.code], [0, "", 0]);
  assert.match(flagged.stderr, /Warning: --llm-api-key has no effect without --strategy llm/);
  assert.match(flagged.stderr, /Warning: --wikipedia-fixture has no effect.*Add wikipedia to --tools/);
  assert.doesNotMatch(flagged.stderr, /planted/);
  assert.doesNotMatch(quiet.stderr, /Warning/);
});
