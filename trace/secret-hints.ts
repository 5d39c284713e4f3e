/** Patterns that each begin with three plain characters. Every secret that redaction finds has one of them, or an `@`. */
const HINTS = [
  ..."pass pwd credential secret key token(?!s) auth cookie rifier sig bearer code=".split(" "),
  ..."sk- sk_ ek_ xai- ghp_ gho_ ghu_ ghs_ ghr_ xox k_live hf_ npm_ akia asia[a-z0-9]{16} absk x-amz aiza eyj"
    .split(" "),
  String.raw`pat[-_=:\\"' ]`,
];
const ANY_HINT = new RegExp(HINTS.join("|"), "iy");
const HINT_STARTS = startsOf(HINTS);
const encoder = new TextEncoder();
const ascii = new Uint8Array(4096);

/** A quick look that spares most rows their redaction. */
export function mayHoldSecret(text: string): boolean {
  if (text.includes("@")) return true;
  // Bytes are read in a third of the time that characters take.
  const { read, written } = encoder.encodeInto(text, ascii);
  if (read < text.length || written > read) return firstMatch(text, 0, HINT_STARTS, ANY_HINT) !== undefined;
  for (let i = 0, window = 0; i < written; i++) {
    window = slide(window, ascii[i]!);
    if (HINT_STARTS[window] === 0 || i < 2) continue;
    ANY_HINT.lastIndex = i - 2;
    if (ANY_HINT.test(text)) return true;
  }
  return false;
}

/** Tries the patterns only where the first three characters of one stand. One pattern of them all is several times slower. */
export function searchByStarts(
  patterns: string[],
): (text: string, from: number) => RegExpExecArray | undefined {
  const [starts, any] = [startsOf(patterns), new RegExp(patterns.join("|"), "y")];
  return (text, from) => firstMatch(text, from, starts, any);
}

function startsOf(patterns: string[]): Uint8Array {
  const starts = new Uint8Array(2 ** 15);
  for (const pattern of patterns) {
    starts[[0, 1, 2].reduce((window, i) => slide(window, pattern.charCodeAt(i)), 0)] = 1;
  }
  return starts;
}

function firstMatch(
  text: string,
  from: number,
  starts: Uint8Array,
  any: RegExp,
): RegExpExecArray | undefined {
  let window = 0;
  for (let i = from; i < text.length; i++) {
    window = slide(window, text.charCodeAt(i));
    if (starts[window] === 0 || i - 2 < from) continue;
    any.lastIndex = i - 2;
    const match = any.exec(text);
    if (match) return match;
  }
}

/** The last three characters, five bits of each, which makes upper and lower case alike. */
function slide(window: number, code: number): number {
  return (window << 5 | code & 31) & 0x7fff;
}
