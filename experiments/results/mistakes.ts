import { asObject, asString } from "../../base/json.ts";
import { clip } from "../../base/text.ts";
import { STAGES } from "../../diagnosis/diagnosis.ts";
import type { Cell, Confusion, Failure } from "./summary.ts";
import type { Trial } from "./trial.ts";

const MAX_PROMPT = 1000;

/** Failed trials by the stage that broke, in the order of a turn. Those where none broke come last. */
export function failuresOf(trials: readonly Trial[]): Failure[] {
  const groups = Map.groupBy(
    trials.filter((trial) => trial.outcome === "fail"),
    (trial) => JSON.stringify([trial.stage, trial.antipattern_id]),
  );
  const rank = ({ stage }: Failure): number => {
    const at = STAGES.findIndex((known) => known === stage);
    return at === -1 ? STAGES.length : at;
  };
  return Array.from(groups.values(), (group): Failure => {
    const { stage, antipattern_id, case: id, detail } = group[0]!;
    return { stage, antipattern_id, count: group.length, example: { case: id, detail } };
  }).sort((a, b) => rank(a) - rank(b) || b.count - a.count);
}

/** Of the trials of one case, at least one of which failed: the calls that most of those made. */
export function commonFailure(trials: readonly Trial[]): Cell["by_case"][number]["failure"] {
  const namesOf = (calls: Trial["calls"]): string[] => calls.map(({ name }) => name);
  const ways = Map.groupBy(
    trials.filter(({ outcome }) => outcome === "fail"),
    ({ calls }) => namesOf(calls).join(),
  );
  const { calls, detail, evidence } = [...ways.values()].sort((a, b) => b.length - a.length)[0]![0]!;
  const prompt = asString(asObject(evidence).prompt);
  return {
    ...prompt && { prompt: clip(prompt, MAX_PROMPT) },
    called: namesOf(calls),
    detail,
  };
}

/** How often each tool was called where each was expected, the most frequent first. Null is no call. */
export function confusionOf(trials: readonly Trial[]): Confusion[] {
  const groups = Map.groupBy(trials.flatMap(pairCalls), (pair) => JSON.stringify(pair));
  return Array.from(groups.values(), (group) => ({ ...group[0]!, count: group.length }))
    .sort((a, b) => b.count - a.count);
}

/** Equal names pair first, in any order, and what is left pairs in order. Null is for a side with no call at all. */
function pairCalls({ expected, calls, right_tool, rightly_no_call }: Trial): Omit<Confusion, "count">[] {
  const [wanted, made] = [expected.map(({ name }) => name), calls.map(({ name }) => name)];
  // The scorer may accept a name in another spelling, or one of several tools.
  if (right_tool && made.length > 0) return made.map((name) => ({ expected: name, called: name }));
  if (wanted.length === 0) {
    // A recording need not say what was expected.
    if (rightly_no_call === null) return [];
    return (made.length > 0 ? made : [null]).map((called) => ({ expected: null, called }));
  }
  if (made.length === 0) return wanted.map((name) => ({ expected: name, called: null }));
  const pairs: Omit<Confusion, "count">[] = [];
  const unmet: string[] = [];
  for (const name of wanted) {
    const at = made.indexOf(name);
    if (at === -1) unmet.push(name);
    else pairs.push({ expected: name, called: made.splice(at, 1)[0]! });
  }
  // Too few or too many calls to the right tools are failures, but mix up no tools.
  const wrong = made.filter((name) => !wanted.includes(name));
  return [...pairs, ...wrong.map((called, at) => ({ expected: unmet[at] ?? wanted.at(-1)!, called }))];
}
