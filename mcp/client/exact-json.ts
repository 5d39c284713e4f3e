const { rawJSON } = JSON as unknown as { rawJSON(text: string): unknown };

/**
 * Parses JSON that is only to be written out again. A number that a double would change, such as a 64-bit id,
 * becomes an opaque value that `JSON.stringify` writes digit for digit.
 */
export function parseExact(text: string): unknown {
  return JSON.parse(text, (_key, value: unknown, context?: { source?: string }) => {
    const unsafe = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
    return unsafe && context?.source ? rawJSON(context.source) : value;
  });
}
