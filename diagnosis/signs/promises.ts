import type { OfferedTool } from "../../wires/round.ts";
import {
  ACTING,
  ASKS_FOR_TEXT,
  ASKS_TO_WAIT,
  AT_ONCE,
  GOES_AHEAD,
  HAS_PREDICATE,
  IDIOM,
  IN_GENERAL,
  LOOKING_UP,
  NOT_YET,
  SOME_OTHER_TIME,
  SPEAKS_OF_TOOL,
  TAKES_NOTE,
  WILL_ACT,
  WILL_LOOK_UP,
} from "./promise-phrases.ts";
import { wraps } from "./names.ts";
import { sentencesOf } from "./sentences.ts";
import { isAbout, isAct, isLookUp, namesTool, toolsThat, topicsOf } from "./tool-mentions.ts";

/** A sentence in which the model says that it is about to act. */
export interface PromisedAct {
  sentence: string;
  /** It names an offered tool, or says what one does. */
  pointsAtTool: boolean;
}

interface Setting {
  tools: readonly OfferedTool[];
  prompt: string;
  sentences: string[];
}

/** How a sentence points at a tool. `vaguely` is a promise that fits none. */
type Pointing = "by name" | "by act" | "vaguely";

const MAX_WORDS_AFTER = 12;
const MAX_SHORT_REPLY = 3;
const USES = /^(?:us(?:e|ing)|call(?:ing)?|invok(?:e|ing))$/i;

/** The promise at which a reply stops. `prompt` is what the user asked. */
export function promiseIn(text: string, tools: readonly OfferedTool[], prompt = ""): PromisedAct | undefined {
  const sentences = sentencesOf(text.slice(-1500));
  const pointings = sentences.map((sentence) => pointingOf(sentence, { tools, prompt, sentences }));
  const promises = sentences.flatMap((sentence, at) => {
    const pointing = pointings[at];
    if (!pointing || (!namesTool(sentence, tools) && ASKS_FOR_TEXT.test(prompt.slice(0, 300)))) return [];
    // A model that first asks for something is right to wait for it.
    if (sentences.slice(Math.max(0, at - 1)).some(asksUser)) return [];
    // "Let me check: it is 4" keeps its promise.
    const kept = pointing === "by name" ? [] : sentence.split(/[:：]\s+/).slice(1);
    const after = [...kept, ...sentences.filter((other, i) => i > at && !pointings[i] && !isFiller(other))];
    const words = after.join(" ").match(/[\u3040-\u9fff]{1,2}|\S+/g)?.length ?? 0;
    return words > (pointing === "by name" ? MAX_WORDS_AFTER : 0)
      ? []
      : [{ sentence, pointsAtTool: pointing !== "vaguely" }];
  });
  return promises.findLast(({ pointsAtTool }) => pointsAtTool) ?? promises.at(-1) ?? waitsOnly(sentences);
}

function pointingOf(sentence: string, setting: Setting): Pointing | undefined {
  // A quotation or an item of a list is not the model's own word.
  if (NOT_YET.test(sentence) || SOME_OTHER_TIME.test(sentence) || /^["“>-]/.test(sentence)) return;
  const { tools, sentences } = setting;
  if (WILL_LOOK_UP.some((pattern) => pattern.test(sentence))) {
    if (namesTool(sentence, tools) || SPEAKS_OF_TOOL.test(sentence)) return "by name";
    return toolsThat("look", tools).length > 0 ? "by act" : "vaguely";
  }
  const isStatus = !HAS_PREDICATE.test(sentence.replace(/^.*?ing\b/, "")) &&
    (AT_ONCE.test(sentence) ||
      (sentences.length <= MAX_SHORT_REPLY && (/[.!]$/.test(sentence) || LOOKING_UP.test(sentence))));
  const goesAhead = sentences.some((other) => ASKS_TO_WAIT.test(other) || GOES_AHEAD.test(other));
  const said = goesAhead ? sentence.replace(/\bI can\b/i, "I will") : sentence;
  const found = [...said.matchAll(WILL_ACT), ...isStatus ? sentence.matchAll(ACTING) : []]
    .map(({ groups }) => pointingOfAct(groups!.verb!, groups!.object!, sentence, setting));
  return (["by name", "by act", "vaguely"] as const).find((pointing) => found.includes(pointing));
}

function pointingOfAct(
  verb: string,
  object: string,
  sentence: string,
  setting: Setting,
): Pointing | undefined {
  const { tools, prompt, sentences } = setting;
  const atOnce = AT_ONCE.test(sentence) || sentences.some((other) => ASKS_TO_WAIT.test(other));
  if (!atOnce && statesRule(verb, object, setting)) return;
  if (USES.test(verb) || isAct(verb)) {
    // A reply about code speaks of functions too.
    const isCalled = USES.test(verb) || /^(?!.*\bwithout\b).*\btools?\b/i.test(object);
    const named = USES.test(verb) && /^ it\b/.test(object) && atOnce ? sentences.join(" ") : object;
    if (namesTool(named, tools) || (isCalled && SPEAKS_OF_TOOL.test(named))) return "by name";
  }
  if (/^(?:do (?:that|this|it)|take care of)\b/i.test(verb + object)) return atOnce ? "vaguely" : undefined;
  if (!isAct(verb) || IDIOM.test(verb + object)) return;

  const able = toolsThat(verb, tools);
  const topics = topicsOf(object);
  if (able.some((tool) => isAbout(tool, topics))) return "by act";
  const isMeant = atOnce || LOOKING_UP.test(verb + object) || (isLookUp(verb) && !/ing$/i.test(verb));
  if (!isMeant) return;
  // "Let me look that up" is about what the user asked.
  const asked = topicsOf(prompt.slice(-500));
  const fits = able.some((tool) =>
    topics.size === 0 || isAbout(tool, asked) ||
    (atOnce && (!isLookUp(verb) || isGeneral(tool) || wraps(tool.name, verb)))
  );
  return fits ? "by act" : "vaguely";
}

/** "Noted. I'll write tests first" is for the rest of the chat, and not for this turn. */
function statesRule(verb: string, object: string, { prompt, sentences }: Setting): boolean {
  if (IN_GENERAL.test(object) && !/^(?:search|check|fetch|find|\w+ing)$/i.test(verb)) return true;
  if (!TAKES_NOTE.test(sentences[0]!)) return false;
  return !(isLookUp(verb) || USES.test(verb)) || SOME_OTHER_TIME.test(prompt.slice(0, 300));
}

/** A tool that can look into anything. */
function isGeneral({ name }: OfferedTool): boolean {
  return /^(?:\w*web_?(?:search|fetch)|search|read(?:_file)?|grep|bash|(?:run_)?shell\w*|exec\w*)$/i.test(
    name,
  );
}

function waitsOnly(sentences: string[]): PromisedAct | undefined {
  const sentence = sentences.at(-1) ?? "";
  const waits = sentences.length <= MAX_SHORT_REPLY && ASKS_TO_WAIT.test(sentence) && sentence.length < 80;
  return waits && !NOT_YET.test(sentence) ? { sentence, pointsAtTool: false } : undefined;
}

function asksUser(sentence: string): boolean {
  return (/[?？]$/.test(sentence) && !isFiller(sentence)) ||
    /^please (?:provide|tell|specify|confirm)/i.test(sentence);
}

function isFiller(sentence: string): boolean {
  return ASKS_TO_WAIT.test(sentence) || !/\p{L}|\p{N}/u.test(sentence) ||
    /^(?:thanks?|let me know|is there anything|anything else|feel free|i'll|i will|(?:this|that|it) (?:will|may|might|should|won't))\b/i
      .test(sentence);
}
