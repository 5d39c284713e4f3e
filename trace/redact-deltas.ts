/** Where a secret starts and ends in a text. */
export type Span = [start: number, end: number];

/** A JSON member under which some wire streams text, with its value still escaped. */
const FRAGMENT =
  /("(content|arguments|delta|text|partial_json|input|thinking|reasoning|reasoning_content)": ?")([^"\\\n]*(?:\\.[^"\\\n]*)*)(?=")/g;

/**
 * Replaces secrets that show only once a stream's deltas are joined. The fragment in which one starts
 * gets the `mask`, and the following ones lose their share of it.
 */
export function maskAcrossDeltas(texts: string[], find: (joined: string) => Span[], mask: string): string[] {
  const joined = new Map<string, string>();
  for (const text of texts) {
    for (const [, , key, fragment] of text.matchAll(FRAGMENT)) {
      joined.set(key!, (joined.get(key!) ?? "") + fragment);
    }
  }
  const channels = new Map(
    [...joined].map(([key, text]) => [key, { spans: find(text).reverse(), offset: 0 }]),
  );
  if ([...channels.values()].every(({ spans }) => spans.length === 0)) return texts;

  const masked = (_: string, opening: string, key: string, fragment: string): string => {
    const channel = channels.get(key)!;
    const { spans, offset } = channel;
    channel.offset += fragment.length;
    let [output, copied] = [opening, 0];
    while (spans.length > 0 && spans.at(-1)![0] < channel.offset) {
      const [start, end] = spans.at(-1)!;
      if (start - offset >= copied) output += fragment.slice(copied, start - offset) + mask;
      copied = Math.max(copied, end - offset);
      if (end > channel.offset) break;
      spans.pop();
    }
    return output + fragment.slice(copied);
  };
  return texts.map((text) => text.replace(FRAGMENT, masked));
}
