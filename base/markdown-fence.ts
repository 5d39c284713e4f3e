const OPENING = /^\s*(`{3,}|~{3,})[ \t]*(\w*)[^\r\n]*/;
const FENCE_LINE = /^(?:`{3,}|~{3,})/m;

/** What a text that is one fenced block holds. The fences are blanked, so that lines and columns hold. */
export function unfenced(text: string): { text: string; language: string } | undefined {
  const [opening, fence, language = ""] = OPENING.exec(text) ?? [];
  if (!opening || !fence) return undefined;
  const rest = text.slice(opening.length).trimEnd();
  const end = Math.max(rest.lastIndexOf("\n"), rest.lastIndexOf("\r")) + 1;
  if (end === 0 || !/^[`~]+$/.test(rest.slice(end).trim()) || !rest.endsWith(fence)) return undefined;
  return { text: opening.replace(/[^\r\n]/g, " ") + rest.slice(0, end), language };
}

/** The offset of the first line that opens or closes a fenced block, or -1. */
export function firstFence(text: string): number {
  return text.search(FENCE_LINE);
}
