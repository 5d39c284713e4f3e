/** A stack frame, or the words of an error that the runtime threw and that the lab only passed on. */
const CRASH = new RegExp([
  String.raw`\n\s+at .*(?:file:///|ext:|node:)`,
  "panicked at",
  "Uncaught",
  "Cannot (?:read|set) properties of",
  "Cannot (?:convert|destructure|use 'in'|create property|record an exchange)",
  "is not (?:a function|iterable|async iterable)",
  "Maximum call stack",
  "Invalid (?:array length|string length|time value|count value)",
  "URI malformed",
  "Converting circular",
].join("|"));

/** The sign of a crash in some output, with the text around it. */
export function crashIn(text: string): string | undefined {
  const at = text.search(CRASH);
  return at === -1 ? undefined : text.slice(Math.max(0, at - 120), at + 160);
}
