import { type DataFile, valueError } from "../../base/data-file.ts";
import { asObject, formatPath, isObject, type JsonObject, spelled, valueAt } from "../../base/json.ts";
import { didYouMean, quote } from "../../base/text.ts";
import { isContent, type Question, questionProblem } from "../../mock/judge/question.ts";
import { type Item, MAX_ITEMS, readTruth } from "./judged.ts";

type Path = (string | number)[];

/** The items of a labelled set: each case asks the questions that its `truth` names. */
export function readSet(file: DataFile): Item[] {
  const { format = 1, cases } = objectAt(file, [], ["format", "description", "questions", "cases"]);
  if (format !== 1) throw valueError(file, ["format"], "expected 1");
  if (!Array.isArray(cases) || cases.length === 0) {
    throw valueError(file, ["cases"], "expected a list of labelled cases");
  }
  const shared = questionsAt(file, ["questions"]);
  const ids = new Set<string>();
  const items: Item[] = [];
  for (const index of cases.keys()) {
    const at = (...path: Path): Path => ["cases", index, ...path];
    const { id: given = index + 1, state, truth } = objectAt(file, at(), [
      "id",
      "state",
      "questions",
      "truth",
    ]);
    const id = spelled(given);
    if (typeof given === "object" || ids.has(id)) {
      throw valueError(file, at("id"), "expected a name that no other case has");
    }
    ids.add(id);
    if (!isContent(state)) throw valueError(file, at("state"), "expected text, an object or a list");
    const own = questionsAt(file, at("questions"));
    const labels = Object.entries(asObject(truth));
    if (labels.length === 0) {
      throw valueError(file, at("truth"), "expected the right answers, by the names of questions");
    }
    for (const [name, label] of labels) {
      const question = own.get(name) ?? shared.get(name);
      if (!question) {
        const hint = didYouMean(name, [...own.keys(), ...shared.keys()]) || ' Add it to "questions".';
        throw file.error(at("truth", name), `there is no question ${quote(name)}.${hint}`);
      }
      const read = readTruth(question, label);
      if ("wanted" in read) throw valueError(file, at("truth", name), `expected ${read.wanted}`);
      items.push({ id, name, state, question, truth: read.truth });
    }
    if (items.length > MAX_ITEMS) {
      throw file.error(at(), `a set holds at most ${MAX_ITEMS} labels. Split it.`);
    }
  }
  return items;
}

function questionsAt(file: DataFile, path: Path): Map<string, Question> {
  const questions = valueAt(file.value, path) ?? {};
  if (!isObject(questions)) throw valueError(file, path, "expected a map of names to questions");
  for (const name of Object.keys(questions)) {
    const problem = questionProblem(objectAt(file, [...path, name], ["type", "instructions", "criteria"]));
    if (!problem) continue;
    const place = [...path, name, ...problem.path];
    throw file.error(place, `${formatPath(place)}: ${problem.message.replace(/(?<!\?)$/, ".")}`);
  }
  return new Map(Object.entries(questions as Record<string, Question>));
}

function objectAt(file: DataFile, path: Path, keys: string[]): JsonObject {
  const value = valueAt(file.value, path);
  if (!isObject(value)) throw valueError(file, path, `expected an object with ${keys.join(", ")}`);
  const unknown = Object.keys(value).find((key) => !keys.includes(key) && !/^(x-|\$)/.test(key));
  if (unknown === undefined) return value;
  const hint = didYouMean(unknown, keys) || ` The keys here are: ${keys.join(", ")}.`;
  throw file.error([...path, unknown], `the key ${quote(unknown)} is unknown.${hint}`);
}
