/** Patterns that each begin with three plain characters. Every secret that redaction finds has one of them, or an `@`. */
const HINTS = [
  ..."pass pwd credential secret key token(?!s) auth cookie rifier sig bearer code=".split(" "),
  ..."sk- sk_ ek_ xai- ghp_ gho_ ghu_ ghs_ ghr_ xox k_live hf_ npm_ akia asia[a-z0-9]{16} absk x-amz aiza eyj"
    .split(" "),
  String.raw`pat[-_=:\\"' ]`,
];
const HINT = new RegExp(HINTS.join("|"), "iy");
const AT_SIGN = 0x40;

const STARTS = new Uint8Array(2 ** 15);
for (const hint of HINTS) STARTS[[0, 1, 2].reduce((window, i) => slide(window, hint.charCodeAt(i)), 0)] = 1;

/** A quick look that spares most rows their redaction. One pattern of all the hints took a tenth of a whole call. */
export function mayHoldSecret(text: string): boolean {
  let window = 0;
  for (let i = 0; i < text.length; i++) {
    const code = text.charCodeAt(i);
    if (code === AT_SIGN) return true;
    window = slide(window, code);
    if (STARTS[window] === 0) continue;
    HINT.lastIndex = i - 2;
    if (HINT.test(text)) return true;
  }
  return false;
}

/** The last three characters, five bits of each, which makes upper and lower case alike. */
function slide(window: number, code: number): number {
  return (window << 5 | code & 31) & 0x7fff;
}
