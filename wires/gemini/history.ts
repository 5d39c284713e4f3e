// What Gemini demands of the calls and results in a request. Messages keep the key phrase of its own error.
import { asString, type JsonObject, spelled } from "../../base/json.ts";
import { ApiError } from "../api-error.ts";
import { isModels, partsOf } from "./decode-request.ts";
import { fieldsOf, listOf } from "./proto-json.ts";
import { isIntact } from "./signature.ts";

interface ContentTurn {
  /** Of its first content. */
  index: number;
  byModel: boolean;
  parts: JsonObject[];
}

export function checkHistory(contents: unknown, demandsSignatures: boolean): void {
  const turns = turnsOf(listOf(contents));
  checkOrder(turns);
  // Only the steps since the user last spoke need their signatures.
  const asked = turns.findLastIndex(({ byModel, parts }) =>
    !byModel && parts.some((part) => part.text !== undefined) && !parts.some((part) => part.functionResponse)
  );
  for (const [at, turn] of turns.entries()) checkSignatures(turn, demandsSignatures && at > asked);
}

/** The SDKs keep each chunk of a streamed reply as a content of its own. */
function turnsOf(contents: JsonObject[]): ContentTurn[] {
  const turns: ContentTurn[] = [];
  for (const [index, content] of contents.entries()) {
    const byModel = isModels(content);
    if (!byModel || !turns.at(-1)?.byModel) turns.push({ index, byModel, parts: [] });
    for (const part of partsOf(content)) turns.at(-1)!.parts.push(part);
  }
  return turns;
}

function checkOrder(turns: ContentTurn[]): void {
  const count = (turn: ContentTurn | undefined, kind: string): number =>
    turn?.parts.filter((part) => part[kind]).length ?? 0;
  for (const [at, turn] of turns.entries()) {
    const refuse = (rule: string, fact: string): ApiError =>
      new ApiError(`Please ensure that ${rule}. contents[${turn.index}] ${fact}.`);
    if (count(turn, "functionResponse") > 0 && count(turns[at - 1], "functionCall") === 0) {
      throw refuse("function response turn comes immediately after a function call turn", "follows no call");
    }
    const [calls, results] = [count(turn, "functionCall"), count(turns[at + 1], "functionResponse")];
    if (calls > 0 && at === 0) {
      throw refuse(
        "function call turn comes immediately after a user turn or after a function response turn",
        "follows neither",
      );
    }
    if (calls > 0 && calls !== results) {
      throw refuse(
        "the number of function response parts is equal to the number of function call parts of the function call turn",
        `has ${calls}, and the next content answers ${results}`,
      );
    }
  }
}

/** Of parallel calls, only the first is signed. */
function checkSignatures({ index, parts }: ContentTurn, required: boolean): void {
  const first = parts.find((part) => part.functionCall);
  if (!first) return;
  const { id, name } = fieldsOf(first.functionCall);
  const call = `function call \`default_api:${name}\` , position ${index + 1}`;
  if (first.thoughtSignature && !isIntact(spelled(first.thoughtSignature), asString(id))) {
    throw new ApiError(`Corrupted thought signature. Send it back exactly as it came, for ${call}.`);
  }
  if (first.thoughtSignature || !required) return;
  throw new ApiError(
    "Function call is missing a thought_signature in functionCall parts. " +
      `Send the model's parts back as they came. Additional data, ${call}.`,
  );
}
