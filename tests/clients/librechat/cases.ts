import { QUIRKS } from "../../../mock/model/quirks.ts";
import { FAULT_KINDS } from "../../../mock/server/faults/kinds.ts";

const ONE_CALL = {
  prompt: "Find municipalities named Yokohama",
  sent: ["Yokohama"],
  proof: ["14109", "Kanagawa"],
};
const TWO_CALLS = {
  prompt: "Find municipalities named Yokohama and Matsudo",
  sent: ["Yokohama", "Matsudo"],
  proof: ["14109", "12207"],
};
const TWO_ROUNDS = {
  prompt: "Prices in Matsudo for 2022",
  sent: ["Matsudo", "12207", "2022"],
  proof: ["12207"],
};

/** What a turn must have for a quirk to show. */
const NEEDS = {
  "stream": {},
  "parallel calls": TWO_CALLS,
  "forced tool_choice": { parameters: { modelKwargs: { tool_choice: "required" } } },
  "over 128 tools": { extraTools: 130 },
};

/**
 * `stage` is where the case is planted. `sent` is text that the calls' arguments must hold, and `proof` is text that
 * only a tool's result can put in the answer.
 */
export const CASES = [
  { name: "healthy", stage: null },
  { name: "healthy-parallel", stage: null, ...TWO_CALLS },
  { name: "healthy-two-rounds", stage: null, ...TWO_ROUNDS },
  ...QUIRKS.map(({ name, stage, needs = [] }) =>
    Object.assign({ name, stage, model: `lab-model:${name}` }, ...needs.map((need) => NEEDS[need]))
  ),
  { name: "drops-index-parallel", stage: "emit", model: "lab-model:drops-index", ...TWO_CALLS },
  ...Object.entries(FAULT_KINDS).map(([fault, { stage }]) => ({
    name: fault,
    stage,
    fault: { fault, tool: "find_municipalities" },
  })),
].map((known) => ({ model: "lab-model", ...ONE_CALL, ...known }));
