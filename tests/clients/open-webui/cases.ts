import { QUIRKS } from "../../../mock/model/quirks.ts";
import { FAULT_KINDS } from "../../../mock/server/faults/kinds.ts";

const ONE_CALL = { prompt: "Find municipalities named Yokohama", proof: ["14109", "Kanagawa"] };
const TWO_CALLS = { prompt: "Find municipalities named Yokohama and Matsudo", proof: ["14109", "12207"] };
const TWO_ROUNDS = { prompt: "Prices in Matsudo for 2022", proof: ["12207", "price"] };
const SECOND_TURN = {
  earlier: "Find municipalities named Matsudo",
  prompt: "Find municipalities\nnamed Yokohama",
};

/** Open WebUI then falls back to `initialize` and a session, as it does with most servers. */
const NO_DISCOVER = { method: "server/discover", fault: "rpcError", code: -32601 };
const SPARE_TOOLS = Array.from({ length: 130 }, (_, n) => ({
  name: `spare_${n}`,
  inputSchema: { type: "object", properties: {} },
}));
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

/** What a turn must have for a quirk to show. A chat in Open WebUI never forces a call. */
const NEEDS = {
  "stream": {},
  "parallel calls": TWO_CALLS,
  "over 128 tools": { faults: [{ method: "tools/list", call: 1, fault: "changedTools", add: SPARE_TOOLS }] },
};

const QUIRK_CASES = QUIRKS.filter(({ needs = [] }) => needs.every((need) => need in NEEDS))
  .map(({ name, stage, needs = [] }) =>
    Object.assign({ name, stage, model: `lab-model:${name}` }, ...needs.map((need) => NEEDS[need]))
  );

function faultCase(fault, prefix = "", ...others) {
  const faults = [{ fault, tool: "find_municipalities" }, ...others];
  return { name: prefix + fault, stage: FAULT_KINDS[fault].stage, faults };
}

/**
 * `stage` is where the case is planted. `proof` is text that only a tool's result can put in the answer.
 * `earlier` is a prompt to send first, in the same chat.
 * A case with `command` runs `chat --client` with those flags; the others share one browser, which is quicker.
 */
export const CASES = [
  { name: "healthy", stage: null, command: [] },
  { name: "wrong-password", stage: "connect", command: ["--password", "not-the-password"] },
  { name: "healthy-parallel", stage: null, ...TWO_CALLS },
  { name: "healthy-two-rounds", stage: null, ...TWO_ROUNDS },
  { name: "healthy-second-turn", stage: null, ...SECOND_TURN },
  { name: "healthy-long-name", stage: null, faults: [LONG_NAME] },
  ...QUIRK_CASES,
  { name: "drops-index-parallel", stage: "emit", model: "lab-model:drops-index", ...TWO_CALLS },
  ...Object.keys(FAULT_KINDS).map((fault) => faultCase(fault)),
  { name: "list-fails", stage: "list", faults: [{ method: "tools/list", fault: "rpcError" }] },
  { name: "session-healthy", stage: null, faults: [NO_DISCOVER] },
  ...["expiredSession", "droppedStream"].map((fault) => faultCase(fault, "session-", NO_DISCOVER)),
  {
    name: "session-refused",
    stage: "connect",
    faults: [NO_DISCOVER, { method: "initialize", fault: "unauthorized" }],
  },
  ...[
    { name: "prompt-healthy", stage: null, command: [] },
    { name: "prompt-parallel", stage: null, ...TWO_CALLS },
    { name: "prompt-second-turn", stage: null, ...SECOND_TURN },
    ...["toolError", "httpStatus", "structuredOnly"].map((fault) => faultCase(fault, "prompt-")),
  ].map((known) => ({ ...known, promptBased: true })),
].map((known) => ({ model: "lab-model", faults: [], promptBased: false, ...ONE_CALL, ...known }));
