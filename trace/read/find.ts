import { UserError } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import { hashOf, IdIndex } from "./id-index.ts";
import { termsOf } from "./ids.ts";
import { type Input, inputOf, type ReadOptions } from "./input.ts";
import { join, MAX_IDS, MAX_STEPS } from "./join.ts";
import { mergeEntries, readInput, type TraceEntry } from "./read-trace.ts";
import { type Block, Scratch } from "./scratch.ts";

/** The rows that belong with an id or a chat page's URL. The sources are read twice: for their ids, then for the rows. */
export async function* find(
  wanted: string,
  sources: string[],
  options: ReadOptions & Required<Pick<ReadOptions, "warn">>,
): AsyncGenerator<TraceEntry> {
  const { warn } = options;
  const terms = termsOf(wanted.trim()).filter(Boolean);
  if (terms.length === 0) {
    throw new UserError(
      "There is no id in what was given. Give an id, or a chat page's URL such as http://HOST/c/ID.",
    );
  }
  using scratch = new Scratch();
  const index = new IdIndex(scratch, terms);
  const stretches: { input: Input; first: number; end: number }[] = [];
  for (const source of sources) {
    const input = await rereadable(inputOf(source, options), scratch);
    const first = index.size;
    for await (const { row } of readInput(input, warn)) index.add(row, stretches.length);
    stretches.push({ input, first, end: index.size });
  }

  const { has, ambiguous, cutShort } = join(index, terms.map(hashOf));
  if (ambiguous) warn(`${quote(terms[0])} is not unique, so only the rows that hold it are shown.`);
  if (cutShort) warn(`Rows may be missing: find follows up to ${MAX_IDS} ids, for up to ${MAX_STEPS} steps.`);
  yield* mergeEntries(stretches.map(async function* ({ input, first, end }): AsyncGenerator<TraceEntry> {
    let last = end - 1;
    while (last >= first && !has(last)) last--;
    if (last < first) return;
    let number = first;
    for await (const entry of readInput(input, () => {})) {
      if (has(number)) yield entry;
      if (number++ === last) return;
    }
  }));
}

/** A pipe can be read once, and a lab drops rows meanwhile, so they are copied. */
async function rereadable(input: Input, scratch: Scratch): Promise<Input> {
  const info = input.path === undefined ? undefined : await Deno.stat(input.path).catch(() => undefined);
  if (info?.isFile) return input;
  const blocks: Block[] = [];
  for await (const chunk of input.bytes()) blocks.push(scratch.append(chunk));
  return { name: input.name, bytes: () => scratch.chunks(blocks) };
}
