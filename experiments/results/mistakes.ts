import { STAGES } from "../../trace/diagnosis/diagnosis.ts";
import type { Confusion, Failure } from "./summary.ts";
import type { Trial } from "./trial.ts";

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

/** How often each tool was called where each was expected, the most frequent first. Null is no call. */
export function confusionOf(trials: readonly Trial[]): Confusion[] {
  const groups = Map.groupBy(trials.flatMap(pairCalls), (pair) => JSON.stringify(pair));
  return Array.from(groups.values(), (group) => ({ ...group[0]!, count: group.length }))
    .sort((a, b) => b.count - a.count);
}

/** Equal names pair first, in any order. What is left pairs in order, and then with nothing. */
function pairCalls({ expected, calls, right_tool }: Trial): Omit<Confusion, "count">[] {
  if (expected.length + calls.length === 0) return [{ expected: null, called: null }];
  // The scorer may accept a name in another spelling, or one of several tools.
  if (right_tool && calls.length > 0) return calls.map(({ name }) => ({ expected: name, called: name }));
  const pairs: Omit<Confusion, "count">[] = [];
  const others = calls.map(({ name }) => name);
  const unmet: string[] = [];
  for (const { name } of expected) {
    const at = others.indexOf(name);
    if (at === -1) unmet.push(name);
    else pairs.push({ expected: name, called: others.splice(at, 1)[0]! });
  }
  for (let i = 0; i < Math.max(unmet.length, others.length); i++) {
    pairs.push({ expected: unmet[i] ?? null, called: others[i] ?? null });
  }
  return pairs;
}
