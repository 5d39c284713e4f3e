import { asObject } from "../../base/json.ts";
import type { OfferedTool } from "../../wires/round.ts";
import { offeredName } from "./names.ts";

const LOOKS_UP = stemsOf(
  "look search check fetch find query retrieve get pull grab consult access verify gather load list read open " +
    "track see dig inspect examine explore investigate review determine",
);
/** Verbs for one kind of work, as replies and the names of tools have them. */
const ACTS = [
  "run execute exec shell bash command terminal",
  "write create update edit add save fix modify change apply patch replace file submit",
  "delete remove cancel",
  "send post email message contact",
  "book schedule reserve",
  "set turn switch",
  "calculate compute convert calculator",
  "transfer handoff",
].map(stemsOf);
/** Words that say nothing of which tool is meant. */
const EMPTY_WORDS = stemsOf(
  "the and for you your that this these those them with from into about now right away just please what which " +
    "will can could are how when where its any all some one use out given current information info detail data " +
    "first quick quickly real again more moment tool function mcp return name need want help",
);

export function namesTool(sentence: string, tools: readonly OfferedTool[]): boolean {
  return (sentence.match(/[\w.-]*\w/g) ?? []).some((word) =>
    /[_.-]|\p{Ll}\p{Lu}/u.test(word) && offeredName(word, tools)
  );
}

export function isLookUp(verb: string): boolean {
  return LOOKS_UP.has(stem(verb));
}

export function isAct(verb: string): boolean {
  return isLookUp(verb) || ACTS.some((act) => act.has(stem(verb)));
}

/** The tools that do what a verb says. A name with no verb, such as `weather`, is taken to look things up. */
export function toolsThat(verb: string, tools: readonly OfferedTool[]): OfferedTool[] {
  const act = ACTS.find((words) => words.has(stem(verb))) ?? LOOKS_UP;
  return tools.filter(({ name, description = "" }) => {
    const words = stemsOf(name);
    if (!act.isDisjointFrom(words) || act.has(stem(/\w*/.exec(description)![0]))) return true;
    // A shell reads and searches too.
    return act === LOOKS_UP && ACTS.slice(1).every((other) => other.isDisjointFrom(words));
  });
}

/** What a text is about. */
export function topicsOf(text: string): Set<string> {
  return stemsOf(text).difference(EMPTY_WORDS).difference(LOOKS_UP);
}

/** Only the start of a description counts: a coding agent's run to pages, and share words with everything. */
export function isAbout({ name, description = "", parameters }: OfferedTool, topics: Set<string>): boolean {
  const [summary] = description.trim().slice(0, 200).split(/\.\s|\n/);
  const keys = Object.keys(asObject(parameters?.properties));
  return !topics.isDisjointFrom(stemsOf(`${name} ${summary} ${keys.join(" ")}`));
}

function stemsOf(text: string): Set<string> {
  return new Set(text.split(/\P{L}+|(?<=\p{Ll})(?=\p{Lu})/u).filter((word) => word.length > 2).map(stem));
}

function stem(word: string): string {
  return word.toLowerCase().replace(/(?<=...)(?:at(?:ion|ing|e)s?|ing|ies|es|s|e|y)$/, "").replace(
    /(?<=..)(.)\1$/,
    "$1",
  );
}
