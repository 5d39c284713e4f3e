const LONG_INTEGER = /(?<![\d.])\d{16,40}(?!\.?\d)/g;
const LONG_NUMBER = /(?<![\d.])(?:\d{16,40}(?:\.0)?|\d(?:\.\d{1,20})?[eE]\+?[1-3]\d)(?!\.?\d)/g;

export const ROUNDING_FIX =
  "A double keeps only 15 to 17 digits, so a longer integer is rounded. Have the tool take and return such ids as strings.";

/**
 * An integer of one text that the other has only as the nearest double, in words. It reads the digits, since parsing
 * would round them here too.
 */
export function roundingIn(before: string, after: string): string | undefined {
  const given = new Set(before.match(LONG_INTEGER));
  if (given.size === 0) return;
  const came = new Set(after.match(LONG_NUMBER));
  const doubles = new Map(
    [...came].filter((text) => !given.has(text) && spellsDouble(text)).map((text) => [Number(text), text]),
  );
  for (const exact of given) {
    const rounded = doubles.get(Number(exact));
    if (rounded && !came.has(exact) && !isShortest(exact)) return `${exact} became ${rounded}`;
  }
}

function spellsDouble(text: string): boolean {
  return /[.e]/i.test(text) || isShortest(text) || BigInt(text) === BigInt(Number(text));
}

/** Such digits survive a double, or have been through one already. */
function isShortest(digits: string): boolean {
  return Number(digits).toLocaleString("en", { useGrouping: false }) === digits;
}
