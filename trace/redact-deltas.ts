/** Where a secret starts and ends in a text. */
export type Span = [start: number, end: number];

/** A JSON member under which some wire streams text, with its value still escaped. */
const FRAGMENT =
  /("(content|arguments|delta|text|partial_json|input|thinking|reasoning|reasoning_content)": ?")([^"\\\n]*(?:\\.[^"\\\n]*)*)(?=")/g;

/** A shorter delta may equal the one before it by chance. */
const MIN_REPEAT_LENGTH = 12;

/**
 * Replaces secrets that show only once a stream's deltas are joined. The fragment in which one starts
 * gets the `mask`, and the following ones lose their share of it.
 */
export function maskAcrossDeltas(texts: string[], find: (joined: string) => Span[], mask: string): string[] {
  const joined = new Map<string, string>();
  const isRepeat = repeats();
  for (const text of texts) {
    for (const [, , key, fragment] of text.matchAll(FRAGMENT)) {
      if (!isRepeat(key!, fragment!)) joined.set(key!, (joined.get(key!) ?? "") + fragment);
    }
  }
  const channels = new Map(
    [...joined].map(([key, text]) => [key, { spans: find(text).reverse(), offset: 0 }]),
  );
  if ([...channels.values()].every(({ spans }) => spans.length === 0)) return texts;

  const masked = (key: string, fragment: string): string => {
    const channel = channels.get(key)!;
    const { spans, offset } = channel;
    channel.offset += fragment.length;
    let [output, copied] = ["", 0];
    while (spans.length > 0 && spans.at(-1)![0] < channel.offset) {
      const [start, end] = spans.at(-1)!;
      if (start - offset >= copied) output += fragment.slice(copied, start - offset) + mask;
      copied = Math.max(copied, end - offset);
      if (end > channel.offset) break;
      spans.pop();
    }
    return output + fragment.slice(copied);
  };
  return mapFragments(texts, masked);
}

/** Texts of the same lengths in which no delta assigns anything. Cut short, `api_key: str` would read as a secret. */
export function withoutAssignments(texts: string[]): string[] {
  return mapFragments(texts, (_, fragment) => fragment.replace(/[:=]/g, "_"));
}

function mapFragments(texts: string[], change: (key: string, fragment: string) => string): string[] {
  const isRepeat = repeats();
  const last = new Map<string, string>();
  const changed = (_: string, opening: string, key: string, fragment: string): string => {
    if (!isRepeat(key, fragment)) last.set(key, change(key, fragment));
    return opening + last.get(key);
  };
  return texts.map((text) => text.replace(FRAGMENT, changed));
}

/** Some wires end a stream with the whole text several times over, which must not run on from itself. */
function repeats(): (key: string, fragment: string) => boolean {
  const last = new Map<string, string>();
  return (key, fragment) => {
    const isRepeat = fragment.length >= MIN_REPEAT_LENGTH && last.get(key) === fragment;
    last.set(key, fragment);
    return isRepeat;
  };
}
