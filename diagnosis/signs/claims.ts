import type { OfferedTool } from "../../wires/round.ts";
import { sentencesOf } from "./sentences.ts";
import { namesTool } from "./tool-mentions.ts";

const CLAIMS_USE =
  /\bI(?:'ve| have)? (?:just |successfully |already )?(?:called|used|ran|run|invoked|executed|queried)\b/i;
const DENIES_TOOLS =
  /\bI(?: (?:do not|don't) have| have no| can(?:not|'t)|(?: am|'m) (?:unable|not able))\b.{0,50}\b(?:tools?|access|brows\w+|real-time|external)\b/i;

/** The sentence in which a reply says that it has used one of the tools. */
export function claimIn(text: string, tools: readonly OfferedTool[]): string | undefined {
  return sentencesOf(text.slice(0, 1500)).find((sentence) =>
    CLAIMS_USE.test(sentence) && namesTool(sentence, tools)
  );
}

/** The sentence in which a reply says that it has no tools. */
export function denialIn(text: string): string | undefined {
  return sentencesOf(text.slice(0, 1500)).find((sentence) => DENIES_TOOLS.test(sentence));
}
