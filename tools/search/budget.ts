export const DEFAULT_MAX_CHARS = 1500;
export const DEFAULT_K = 5;
/** The length of `[]`. */
export const MIN_CHARS = 2;

export interface Fitted<Tool> {
  tools: Tool[];
  /** `JSON.stringify(tools).length`. */
  chars: number;
}

/** Takes whole tools in their order. One that would pass the budget is skipped, and a smaller one may follow. */
export function fitBudget<Tool>(ranked: readonly Tool[], maxChars: number): Fitted<Tool> {
  const tools: Tool[] = [];
  let chars = MIN_CHARS;
  for (const tool of ranked) {
    const longer = chars + JSON.stringify(tool).length + (tools.length > 0 ? ",".length : 0);
    if (longer > maxChars) continue;
    tools.push(tool);
    chars = longer;
  }
  return { tools, chars };
}

/** Says so where the best match did not fit, since the caller would otherwise take the next for the best. */
export function leftOutNote(
  ranked: readonly { name?: unknown }[],
  { tools }: Fitted<unknown>,
): string | undefined {
  const [best] = ranked;
  if (best === tools[0]) return undefined;
  return `The best match, ${best!.name}, was left out: it needs a budget of ${
    JSON.stringify([best]).length
  } characters.`;
}
