import { makeTrial } from "../../experiments/results/trial.ts";

const OUTCOMES = { P: "pass", F: "fail", E: "endpoint_error", I: "inconclusive" };

/** The trials of one cell. Each word is a case, and each letter a repeat: `"PPF PEP"`. */
export function trialsOf(cell, words, fields = {}) {
  return words.trim().split(" ").flatMap((word, id) =>
    [...word].map((letter, repeat) =>
      makeTrial({ cell, case: `c${id}`, repeat, outcome: OUTCOMES[letter], ...fields })
    )
  );
}
