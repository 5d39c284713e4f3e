import { basename } from "node:path";
import * as z from "zod";
import { UserError } from "../../base/errors.ts";
import { asArray, asObject, isObject, type JsonObject } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { offerTools } from "../../mock/chat/offer.ts";
import { MAY_BE_ABSENT } from "./argument.ts";
import type { Answer, BfclCase } from "./case.ts";
import { type BfclEntry, readEntries } from "./entries.ts";
import { jsonSchemaOf } from "./schema.ts";
import { isDict, parseSpelt } from "./values.ts";

export type { BfclCase };

const UNSUPPORTED: [category: RegExp, reason: string][] = [
  [/multi_turn|^memory|^web_search/, "BFCL scores them by running its own back ends over several turns"],
  [/^exec|^rest$/, "BFCL scores them by executing the calls"],
  [/(^|_)(java|javascript|sql)$/, "their arguments are source code in another language"],
  [/^chatable$|format_sensitivity/, "they test prompts, not tool calls"],
];
const SUPPORTED = "The lab scores simple_python, multiple, parallel, parallel_multiple, irrelevance and " +
  "the live categories.";

const text = z.string({ error: "expected text" });
const object = z.custom<JsonObject>(isObject, { error: "expected an object" });
const WITH_ID = z.object({ id: z.union([z.string(), z.number()], { error: "expected the id of a case" }) }, {
  error: "expected an object",
});
const MESSAGE = z.object({
  role: z.enum(["system", "user", "assistant"], { error: "expected system, user or assistant" }),
  content: text,
}, { error: "expected a message" });
const QUESTION = z.object({
  question: z.array(z.array(MESSAGE, { error: "expected a list of messages" }).min(1, "expected a message"), {
    error: "expected a list of turns. Is this the question file?",
  }).length(1, "expected one turn, since several are not supported"),
  function: z.array(
    z.object({ name: text.min(1, "expected a name"), description: text.nullish(), parameters: object }, {
      error: "expected a function",
    }),
    { error: "expected a list of functions" },
  ),
});
const ANSWER = z.object({
  ground_truth: z.array(
    z.record(text, z.record(text, z.array(z.unknown(), { error: "expected a list of accepted values" })), {
      error: "expected {function: {argument: [accepted values]}}",
    }).refine((call) => Object.keys(call).length === 1, "expected exactly one function"),
    { error: "expected a list of calls. Is this the file from possible_answer/?" },
  ),
});

/** The cases of a BFCL question file. Irrelevance and relevance need no answers file. */
export async function readBfcl(questionFile: string, answersFile?: string): Promise<BfclCase[]> {
  if (/format_sensitivity/.test(basename(questionFile))) {
    throw new UserError(`Cannot load ${questionFile}: ${refusal("format_sensitivity")}`);
  }
  const questions = byId(await readEntries(questionFile));
  if (questions.size === 0) throw new UserError(`Cannot load ${questionFile}:1:1: it holds no case.`);
  const answers = answersFile === undefined ? undefined : byId(await readEntries(answersFile));
  return Array.from(questions, ([id, entry]) =>
    caseOf(id, entry, () => {
      const found = answers?.get(id);
      if (found) return found;
      throw entry.error(
        answers
          ? `${answersFile} has no answer for ${
            quote(id)
          }. Give the answers of the same category and version.`
          : `${quote(id)} needs its answer. Give --answers FILE, from BFCL's folder possible_answer.`,
      );
    }));
}

function byId(entries: BfclEntry[]): Map<string, BfclEntry> {
  const found = new Map<string, BfclEntry>();
  for (const entry of entries) {
    const id = String(entry.check(WITH_ID, entry.parse()).id);
    if (found.has(id)) throw entry.error(`the id ${quote(id)} is already used at ${found.get(id)!.place}.`);
    found.set(id, entry);
  }
  return found;
}

function refusal(category: string): string | undefined {
  const reason = UNSUPPORTED.find(([pattern]) => pattern.test(category))?.[1];
  return reason && `${category} cases are not supported: ${reason}. ${SUPPORTED}`;
}

function caseOf(id: string, entry: BfclEntry, answerEntry: () => BfclEntry): BfclCase {
  const category = id.replace(/_\d+(-.*)?$/, "");
  const refused = refusal(category);
  if (refused) throw entry.error(refused);
  const { question, function: functions } = entry.check(QUESTION, modern(asObject(entry.parse())));
  const legal = new Map([...offerTools(functions).names].map(([offered, own]) => [own, offered]));
  if (legal.size < functions.length) throw entry.error("two of its functions have the same name.");
  const tools = functions.map(({ name, description, parameters }) => ({
    name: legal.get(name)!,
    description: description ?? undefined,
    inputSchema: jsonSchemaOf({ properties: {}, ...parameters, type: "dict" }),
  }));
  const common = { id, category, messages: question[0]!, tools };
  // In BFCL's first version "relevance" was the name of irrelevance.
  if (/irrelevance|^relevance$/.test(category)) {
    return { ...common, wants: "none", expected: [], answers: [] };
  }
  if (/relevance/.test(category)) return { ...common, wants: "any", expected: [], answers: [] };

  const source = answerEntry();
  const answers = source.check(ANSWER, source.parse(parseSpelt)).ground_truth.map((call): Answer => {
    const [name, accepted] = Object.entries(call)[0]!;
    // BFCL does not read the name in the answer of a simple case, and some are misspelt.
    const called = /simple/.test(category) && functions.length === 1
      ? functions[0]
      : functions.find((offered) => offered.name === name);
    if (!called) throw source.error(`it calls ${quote(name)}, which ${entry.place} does not offer.`);
    return { name: legal.get(called.name)!, parameters: called.parameters, accepted };
  });
  const expected = answers.map(({ name, accepted }) => ({
    name,
    arguments: JSON.parse(JSON.stringify(firstAccepted(accepted))),
  }));
  return { ...common, wants: answers.length > 0 ? "answers" : "none", expected, answers };
}

/** Earlier versions have a question that is text or a flat list of messages, and a lone function. */
function modern({ question, function: functions }: JsonObject): JsonObject {
  const messages = typeof question === "string" ? [{ role: "user", content: question }] : question;
  return {
    question: isObject(asArray(messages)[0]) ? [messages] : messages,
    function: isObject(functions) ? [functions] : functions,
  };
}

function firstAccepted(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(firstAccepted);
  if (!isDict(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([key, accepted]) => {
      const first = Array.isArray(accepted) ? accepted.find((one) => one !== MAY_BE_ABSENT) : accepted;
      return first === undefined ? [] : [[key, firstAccepted(first)]];
    }),
  );
}
