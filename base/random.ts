export interface Random {
  /** From 0 up to, but not including, 1. */
  next(): number;
  /** A whole number, with both ends included. */
  int(min: number, max: number): number;
  pick<T>(items: readonly T[]): T;
}

/**
 * The same seed gives the same values on every machine, and 42 is the same seed as "42". Not for secrets.
 * The algorithm is sfc32. Users' tests hold its output, so it must never change.
 */
export function seededRandom(seed: string | number): Random {
  let [a, b, c, counter] = [0, 0, 0, 1];
  function next(): number {
    const sum = (a + b + counter) | 0;
    counter = (counter + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + sum) | 0;
    return (sum >>> 0) / 2 ** 32;
  }

  for (const char of String(seed)) {
    c ^= Math.imul(char.codePointAt(0)!, 0x9e3779b1);
    next();
  }
  // Seeds that differ only in their last character would otherwise start alike.
  for (let i = 0; i < 15; i++) next();

  const int = (min: number, max: number): number => min + Math.floor(next() * (max - min + 1));
  return {
    next,
    int,
    pick(items) {
      if (items.length === 0) throw new RangeError("Cannot pick from an empty list.");
      return items[int(0, items.length - 1)]!;
    },
  };
}
