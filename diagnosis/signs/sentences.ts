/** The text parts of a reply are joined with no space between them. */
export function sentencesOf(text: string): string[] {
  return text.replaceAll("’", "'").split(
    /(?<=[.!?…])\s+|(?<=\p{Ll}[.!?])(?=\p{Lu}\p{Ll}+[ ,!]|\*\*\w)|(?<=[。！？])|\n+/u,
  ).map((part) => part.trim())
    .filter(Boolean);
}
