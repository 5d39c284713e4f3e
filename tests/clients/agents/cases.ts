// What each agent is put through. `broke` is the stage and the id that `run` must print; a case without it must pass.
// `exits` is the program's own exit code, where that is not 0.
const FIND = { prompt: "Find municipalities named Yokohama", proof: "14109", calls: 1 };
/** A tool that is not marked read-only, since some clients ask only about those. */
const CLOSE = { prompt: "Close issue 7", proof: "closed-for-good", calls: 1 };
export const CLOSE_ISSUE = {
  name: "close_issue",
  description: "Close an issue.",
  inputSchema: { type: "object", properties: { issue: { type: "integer" } }, required: ["issue"] },
  outputExample: { state: CLOSE.proof },
};

const COMMON = [
  { name: "healthy", via: "mock" },
  { name: "two-rounds", prompt: "Prices in Matsudo for 2022", proof: "52000000", calls: 2 },
  { name: "stdio", via: "stdio" },
  { name: "https", via: "https" },
  { name: "call-as-text", model: "call-as-text-hermes", broke: "emit CALL_AS_TEXT" },
  { name: "replay", replays: true, via: "https" },
  { name: "replay-stdio", replays: true, via: "stdio" },
];

const LATE = {
  name: "late-server",
  broke: "offer TOOLS_TOO_LATE",
  fault: { method: "tools/list", fault: "delay", ms: 6000 },
};
const UNATTACHED = { name: "not-attached", broke: "offer MCP_PICKER_OFF" };
const APPROVAL = { name: "approval", broke: "dispatch APPROVAL_DENIED", ...CLOSE };
/** The client ends its run for want of an approval, and nothing on the wires says so. */
const INTERRUPTED = { ...APPROVAL, broke: "dispatch MCP_NOT_CALLED" };
const TIMEOUT = { name: "timeout", broke: "execute TOOL_TIMEOUT", fault: { fault: "delay", ms: 5000 } };
const STOPS = { name: "stops-early", broke: "deliver NO_FOLLOW_UP" };
const ALL_TOOLS = ["find_municipalities", "find_stations", "find_transaction_prices", "close_issue"];

/** A failure, the words that its printed fix must hold, the settings that plant it, and those that the fix asks for. */
const SETTINGS = {
  codex: [
    [LATE, "required = true", { required: false }, { required: true }],
    [APPROVAL, 'default_tools_approval_mode = "approve"', {}, { default_tools_approval_mode: "approve" }],
    [TIMEOUT, "tool_timeout_sec", { tool_timeout_sec: 3 }, { tool_timeout_sec: 60 }],
  ],
  gemini: [
    [UNATTACHED, "excludeTools", { excludeTools: ALL_TOOLS }, {}],
    // With nobody to ask, it keeps such tools from the model.
    [{ ...APPROVAL, broke: UNATTACHED.broke }, "trust to true", { trust: false }, { trust: true }],
    [TIMEOUT, "NAME.timeout", { timeout: 3000 }, { timeout: 60_000 }],
    [{ ...STOPS, exits: 53 }, "maxSessionTurns", { maxSessionTurns: 1 }, { maxSessionTurns: 10 }],
  ],
  qwen: [
    [UNATTACHED, "excludeTools", { excludeTools: ALL_TOOLS }, {}],
    [APPROVAL, "trust to true", { trust: false }, { trust: true }],
    [TIMEOUT, "NAME.timeout", { timeout: 3000 }, { timeout: 60_000 }],
  ],
  opencode: [
    [UNATTACHED, "permission", { permission: { "estate_*": "deny" } }, {}],
    [INTERRUPTED, '"allow"', { permission: { "estate_*": "ask" } }, { permission: { "estate_*": "allow" } }],
    [TIMEOUT, "NAME.timeout", { timeout: 3000 }, { timeout: 60_000 }],
  ],
  "openai-agents": [
    [{ ...UNATTACHED, broke: "list TOOLS_NEVER_LISTED" }, "mcp_servers", { attached: false }, {}],
    [INTERRUPTED, "require_approval", { require_approval: "always" }, { require_approval: "never" }],
    [TIMEOUT, "client_session_timeout_seconds", { timeout: 3 }, { timeout: 60 }],
  ],
  "pydantic-ai": [
    [{ ...UNATTACHED, broke: "list TOOLS_NEVER_LISTED" }, "toolsets", { attached: false }, {}],
    [INTERRUPTED, "deferred_tool_results", { asks: true }, { asks: true, approves: true }],
    [TIMEOUT, "read_timeout", { timeout: 3 }, { timeout: 60 }],
  ],
  "ai-sdk": [
    [UNATTACHED, "client.tools()", { attached: false }, {}],
    [TIMEOUT, "toolMs", { toolMs: 3000 }, { toolMs: 60_000 }],
    [STOPS, "stopWhen", { steps: 0 }, { steps: 5 }],
  ],
  // It sends nothing to know it by, so its fixes are the general ones, or those of the MCP SDK.
  langgraph: [
    [UNATTACHED, "Attach the server", { attached: false }, {}],
    [TIMEOUT, "read_timeout_seconds", { timeout: 3 }, { timeout: 60 }],
    [STOPS, "set to end the run", { return_direct: true }, {}],
  ],
};

export function casesOf(agent) {
  const pairs = SETTINGS[agent].flatMap(([failure, fix, planted, cured]) => [
    { ...failure, fix, settings: planted },
    { ...failure, name: `${failure.name}-cured`, broke: undefined, exits: 0, settings: cured },
  ]);
  return [...COMMON, ...pairs].map((own) => ({ ...FIND, settings: {}, ...own }));
}
