export function sentencesOf(text: string): string[] {
  return text.replaceAll("’", "'").split(/(?<=[.!?…])\s+|(?<=[。！？])|\n+/).map((part) => part.trim())
    .filter(Boolean);
}
