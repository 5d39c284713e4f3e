// How each agent is set up. `url` is the upstream, and is absent where `run --mock` is to supply it. `server` is a URL
// or a command. `settings` are the client's own, as a case plants or cures them.
import { tomlText } from "../../../base/toml-text.ts";
import { INSTALL } from "./install.ts";

const PROGRAMS = new URL("programs/", import.meta.url);
const QUIET = {
  general: { enableAutoUpdate: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
};

export const AGENTS = {
  codex: {
    folder: "js",
    packages: { "@openai/codex": "0.177.3" },
    // It reads no base-URL variable, so its settings always name the model.
    setUp: ({ labUrl, url = labUrl, model, server, prompt, settings }) => ({
      command: ["codex", "exec", "--skip-git-repo-check", prompt],
      files: {
        ".codex/config.toml": tomlText({
          ...model && { model },
          model_provider: "own",
          check_for_update_on_startup: false,
          analytics: { enabled: false },
          feedback: { enabled: false },
          features: { plugins: false, apps: false },
          model_providers: { own: { name: "own", base_url: `${url}/v1`, env_key: "OPENAI_API_KEY" } },
          ...server && { mcp_servers: { estate: { ...server, required: true, ...settings } } },
        }),
      },
    }),
  },
  gemini: {
    folder: "js",
    packages: { "@google/gemini-cli": "0.72.0" },
    setUp: ({ url, model, server, prompt, settings: { maxSessionTurns, ...settings } }) => ({
      command: ["gemini", "-p", prompt],
      env: { GEMINI_API_KEY: "dummy", ...url && { GOOGLE_GEMINI_BASE_URL: url } },
      files: {
        ".gemini/settings.json": {
          ...QUIET,
          model: { name: model, maxSessionTurns },
          security: { auth: { selectedType: "gemini-api-key" }, folderTrust: { enabled: false } },
          mcpServers: trusted(server, settings),
        },
      },
    }),
  },
  qwen: {
    folder: "js",
    packages: { "@qwen-code/qwen-code": "0.24.4" },
    setUp: ({ url, model = "lab-model", server, prompt, settings }) => ({
      command: ["qwen", "-p", prompt],
      files: {
        ".qwen/settings.json": {
          ...QUIET,
          model: { name: model },
          tools: { approvalMode: "default" },
          // It writes this into a file that lacks it.
          $version: 4,
          security: { auth: { selectedType: "openai", ...url && { baseUrl: `${url}/v1` } } },
          mcpServers: trusted(server, settings),
        },
      },
    }),
  },
  opencode: {
    folder: "js",
    packages: { "opencode-ai": "1.19.5" },
    setUp({ url, model = "lab-model", server, prompt, settings: { permission, ...settings } }) {
      const options = { baseURL: url ? `${url}/v1` : "{env:OPENAI_BASE_URL}", apiKey: "dummy" };
      const entry = server?.command
        ? { type: "local", command: [server.command, ...server.args], environment: server.env }
        : { type: "remote", ...server };
      const off = ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"];
      return {
        command: ["opencode", "run", prompt],
        env: Object.fromEntries(off.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
        files: {
          "work/opencode.json": {
            $schema: "https://opencode.ai/config.json",
            model: `own/${model}`,
            share: "disabled",
            permission,
            provider: { own: { npm: "@ai-sdk/openai-compatible", options, models: { [model]: {} } } },
            mcp: server && { estate: { ...entry, ...settings } },
          },
        },
      };
    },
  },
  "openai-agents": framework("py", "with_openai_agents.py", { "openai-agents": "0.28.0", mcp: "2.4.1" }),
  "pydantic-ai": framework("py", "with_pydantic_ai.py", {
    "pydantic-ai-slim[openai,mcp]": "2.82.0",
    mcp: "2.4.1",
  }),
  "ai-sdk": framework("js", "with-ai-sdk.mjs", {
    ai: "7.1.5",
    "@ai-sdk/mcp": "2.0.108",
    "@ai-sdk/openai": "4.0.133",
  }),
  langgraph: framework("py2", "with_langgraph.py", {
    langgraph: "1.3.6",
    langchain: "1.7.1",
    "langchain-openai": "1.8.11",
    "langchain-mcp-adapters": "0.3.2",
    mcp: "1.30.0",
  }),
};

function trusted(server, settings) {
  return server && { estate: { ...server.url ? { httpUrl: server.url } : server, trust: true, ...settings } };
}

/** Its program gets the URLs from a file that `run` knows nothing of, as if they were written in the code. */
function framework(folder, program, packages) {
  return {
    folder,
    packages,
    /** A recording is also replayed to the same program on these APIs. */
    otherApis: [program.includes("langgraph") ? "responses" : "chat"],
    setUp: ({ url, model = "gpt-4.1", server, prompt, settings }) => ({
      flags: server?.command ? ["--config", "mcp.json"] : [],
      command: [folder === "js" ? "node" : `${INSTALL}/${folder}/bin/python`, program],
      files: {
        [`work/${program}`]: Deno.readTextFileSync(new URL(program, PROGRAMS)),
        "work/job.json": { base_url: url && `${url}/v1`, mcp_url: server?.url, model, prompt, ...settings },
        ...server?.command && { "work/mcp.json": { mcpServers: { estate: server } } },
      },
    }),
  };
}
