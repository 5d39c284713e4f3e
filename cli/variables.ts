/** Variables with a name of their own. Any other setting is `LAB_` and the name of its flag. */
const VARIABLES: Record<string, string[]> = {
  host: ["MCP_HOST"],
  port: ["MOCK_PORT", "MCP_PORT", "PORT"],
  log: ["MCP_TOOLCALL_LOG", "MOCK_LOG_FILE"],
  schema: ["MOCK_SCHEMA_PATH"],
  fixtures: ["MOCK_FIXTURES_PATH"],
  strategy: ["MOCK_STRATEGY"],
  llmModel: ["MOCK_LLM_MODEL"],
  transport: ["MOCK_TRANSPORT"],
  modelLog: ["OPENAI_MOCK_LOG"],
  modelName: ["OPENAI_MOCK_MODEL"],
  toolDelay: ["MCP_TOOL_DELAY_SECONDS"],
  sessionSecret: ["MCP_SESSION_SECRET"],
  sessionTtl: ["MCP_SESSION_TTL_SECONDS"],
  corsOrigin: ["MCP_CORS_ORIGIN"],
  wikiFetchLimit: ["MCP_WIKI_FETCH_LIMIT_PER_MINUTE"],
  wikipediaFixture: ["MCP_TOOLCALL_LAB_WIKIPEDIA_FIXTURE"],
  wikiCacheTtl: ["MCP_TOOLCALL_LAB_WIKI_CACHE_TTL"],
  wikiCacheSize: ["MCP_TOOLCALL_LAB_WIKI_CACHE_MAXSIZE"],
};

/** The first of a setting's variables that is set. An empty one counts as unset. */
export function variableInUse(key: string): string | undefined {
  return variablesOf(key).find((name) => Deno.env.get(name)?.trim());
}

export function variablesOf(key: string): string[] {
  return VARIABLES[key] ?? [`LAB_${kebab(key).replaceAll("-", "_").toUpperCase()}`];
}

export function kebab(key: string): string {
  return key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
}
