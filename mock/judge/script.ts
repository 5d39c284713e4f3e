import { isObject } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import type { State } from "../../store/store.ts";
import { matches } from "../server/match.ts";
import type { Located } from "../server/mock.ts";
import { answerProblem } from "./answer.ts";
import { completeAnswer, digestOf } from "./make-up.ts";
import type { Question } from "./question.ts";
import { JudgeRefusal, type JudgeRequest } from "./request.ts";
import type { JudgeEntry } from "./script-schema.ts";

export type ScriptedAnswer = Located<JudgeEntry>;

/** Counts the request for each entry that it matches, and gives those whose turn it is. */
export async function dueEntries(
  entries: readonly ScriptedAnswer[],
  { state, questions }: JudgeRequest,
  store: State,
  scope: string,
): Promise<ScriptedAnswer[]> {
  let text: string | undefined;
  const counts = new Map<string, number>();
  const due: ScriptedAnswer[] = [];
  for (const entry of entries) {
    if (entry.question !== undefined && !Object.hasOwn(questions, entry.question)) continue;
    if (typeof entry.state === "string") {
      text ??= textOf(state).toLowerCase();
      if (!text.includes(entry.state.toLowerCase())) continue;
    } else if (entry.state && !matches(entry.state, state)) continue;
    if (entry.call !== undefined) {
      // Keyed by what is matched, so that the count outlives an edit of the file.
      const key = `mock:${scope}:judge:${digestOf([entry.question, entry.state])}`;
      if (!counts.has(key)) counts.set(key, await store.update<number>(key, (count = 0) => count + 1));
      if (![entry.call].flat().includes(counts.get(key)!)) continue;
    }
    due.push(entry);
  }
  return due;
}

/** Not JSON, whose escapes would hide a phrase that holds a quote or a line break. */
function textOf(value: unknown): string {
  if (typeof value !== "object" || value === null) return String(value);
  return Object.entries(value).map(([key, member]) => `${key}: ${textOf(member)}`).join("\n");
}

export function scriptedAnswer(
  { answer, raw, source }: ScriptedAnswer,
  name: string,
  question: Question,
): unknown {
  if (answer === undefined) return raw;
  const label = question.type === "choice" ? String(answer) : answer;
  const whole = completeAnswer(question, isObject(answer) ? answer : { [question.type]: label });
  const problem = answerProblem(question, whole);
  if (!problem) return whole;
  // Not a 5xx, which clients would retry.
  throw new JudgeRefusal(
    400,
    `The answer at ${source} does not fit the ${question.type} question ${quote(name)}: ${problem}. ` +
      'Correct it, or use "raw" to send a malformed answer.',
  );
}
