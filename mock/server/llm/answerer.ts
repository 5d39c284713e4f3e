import { reasonOf } from "../../../base/errors.ts";
import { DEFAULT_MAX_DEPTH, type JsonObject, nestsDeeperThan, tryParse } from "../../../base/json.ts";
import { clip, quote } from "../../../base/text.ts";
import { errorResult } from "../../../mcp/catalog.ts";
import { misfits } from "../../../schema/validate.ts";
import type { State } from "../../../store/store.ts";
import type { Answerer, MockTool } from "../mock.ts";
import { resultOf, structureOf } from "../output.ts";
import type { ChatMessage } from "../../../wires/client/types.ts";
import { type Complete, completerFor, type LlmEndpoint } from "./model.ts";
import { promptFor, remember, type Remembered, SYSTEM } from "./prompt.ts";
import { fixtureSaver } from "./saved-fixtures.ts";

export interface LlmOptions extends LlmEndpoint {
  state: State;
  /** The fixtures file that each answer is added to. */
  saveTo?: string;
  warn(message: string): void;
}

interface Attempt {
  text: string;
  output: unknown;
  problem?: string;
}

const MAX_PROBLEMS_SHOWN = 5;

/** Has a model make up each answer, in the light of the caller's earlier calls. Built-in tools answer for themselves. */
export async function llmAnswerer(options: LlmOptions): Promise<Answerer> {
  const { state, saveTo, warn } = options;
  const complete = completerFor(options);
  const save = saveTo === undefined ? undefined : await fixtureSaver(saveTo);

  return async (tool, args, { scope, caller, signal }) => {
    if (tool.own) return;
    const { name } = tool.definition;
    const key = `mock:${scope}:llm:${caller}`;
    const prompt = promptFor(tool, args, await state.get<Remembered[]>(key) ?? []);
    const { output, problem } = await askWithOneRetry(complete, tool, prompt, signal);
    if (problem) return errorResult(`The model could not answer for ${name}, in two attempts. ${problem}`);

    await state.update<Remembered[]>(key, (earlier = []) => remember(earlier, name, args, output));
    await save?.({ tool: name, input: args, output }).catch((error) => warn(reasonOf(error)));
    return await resultOf(tool, output, warn);
  };
}

async function askWithOneRetry(
  complete: Complete,
  tool: MockTool,
  prompt: string,
  signal: AbortSignal,
): Promise<Attempt> {
  const question: ChatMessage[] = [{ role: "system", content: SYSTEM }, { role: "user", content: prompt }];
  const first = await judge(await complete(question, signal), tool.outputSchema);
  if (!first.problem) return first;
  const retry: ChatMessage[] = [
    ...question,
    { role: "assistant", content: clip(first.text, 20_000) || "(nothing)" },
    { role: "user", content: `${first.problem} Reply with the corrected result alone.` },
  ];
  return await judge(await complete(retry, signal), tool.outputSchema);
}

async function judge(reply: string, schema: JsonObject | undefined): Promise<Attempt> {
  const text = unwrapped(reply);
  const data = nestsDeeperThan(text, DEFAULT_MAX_DEPTH) ? undefined : tryParse(text);
  const attempt = { text, output: data === undefined ? text : data };
  if (text === "") return { ...attempt, problem: "The reply is empty." };
  if (!schema) return attempt;
  if (data === undefined) return { ...attempt, problem: `The reply is not JSON: ${quote(text)}.` };
  const found = await misfits(schema, structureOf(data, schema) ?? data);
  if (found.length === 0) return attempt;
  const problems = found.slice(0, MAX_PROBLEMS_SHOWN).map(({ message }) => message).join(" ");
  return { ...attempt, problem: `The reply breaks the output schema: ${problems}` };
}

/** Models think aloud and fence their JSON, whatever they are told. */
function unwrapped(reply: string): string {
  const text = reply.trim().replace(/^<think>.*?<\/think>/s, "").trim();
  const fenced = text.split("```");
  const isWrapped = fenced.length === 3 && tryParse(text) === undefined;
  const inside = isWrapped ? fenced[1]!.replace(/^json/i, "").trim() : "";
  return tryParse(inside) === undefined ? text : inside;
}
