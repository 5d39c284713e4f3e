// What a drill cannot express: the page, its login, and turns in which nothing goes wrong.
const ONE_CALL = { prompt: "Find municipalities named Yokohama", proof: ["14109", "Kanagawa"] };
const TWO_CALLS = { prompt: "Find municipalities named Yokohama and Matsudo", proof: ["14109", "12207"] };
const TWO_ROUNDS = { prompt: "Prices in Matsudo for 2022", proof: ["12207", "price"] };
const SECOND_TURN = {
  earlier: "Find municipalities named Matsudo",
  prompt: "Find municipalities\nnamed Yokohama",
};

/** Open WebUI then falls back to `initialize` and a session, as it does with most servers. */
export const NO_DISCOVER = { method: "server/discover", fault: "rpcError", code: -32601 };
/** With the server's prefix, the name is longer than providers allow. */
const LONG_NAME = {
  method: "tools/list",
  call: 1,
  fault: "changedTools",
  remove: ["find_municipalities"],
  add: [{
    name: "find_municipalities_of_japan_by_their_name_or_by_their_prefecture",
    description: "Find municipalities by name.",
    inputSchema: { type: "object", properties: { query: { type: "string" } }, required: ["query"] },
    outputExample: { code: "14109", prefecture: "Kanagawa" },
  }],
};

/**
 * `why` is the verdict. `proof` is text that only a tool's result can put in the answer.
 * `earlier` is a prompt to send first, in the same chat.
 * A case with `command` runs `chat --client` with those flags; the others share one browser, which is quicker.
 */
export const CASES = [
  { name: "healthy", command: [] },
  {
    name: "wrong-password",
    why: "ANTIPATTERN connect AUTH_BLOCKED",
    command: ["--password", "not-the-password"],
  },
  { name: "healthy-parallel", ...TWO_CALLS },
  { name: "healthy-two-rounds", ...TWO_ROUNDS },
  { name: "healthy-second-turn", ...SECOND_TURN },
  { name: "healthy-long-name", faults: [LONG_NAME] },
  {
    name: "session-refused",
    why: "ANTIPATTERN connect AUTH_REFUSED",
    faults: [NO_DISCOVER, { method: "initialize", fault: "unauthorized" }],
  },
  { name: "prompt-healthy", promptBased: true, command: [] },
  { name: "prompt-parallel", promptBased: true, ...TWO_CALLS },
  { name: "prompt-second-turn", promptBased: true, ...SECOND_TURN },
].map((known) => ({ why: "PASS", faults: [], promptBased: false, ...ONE_CALL, ...known }));
