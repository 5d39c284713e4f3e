import { UserError } from "./errors.ts";
import { quote } from "./text.ts";

/** A backslash escapes only a space, a quote or itself, so that Windows paths survive. */
const PIECE = /(\s+)|'([^']*)'|"((?:\\.|[^"\\])*)"|\\([\s"'\\])|([|&;<>"'])|(.)/gs;

/** Splits a command line by a shell's quoting rules. Nothing is expanded, and no shell runs. */
export function splitWords(line: string): string[] {
  const words: string[] = [];
  let word: string | undefined;
  for (const match of line.matchAll(PIECE)) {
    const [, space, single, double, escaped, stray, plain] = match;
    if (stray !== undefined) {
      const why = `"'`.includes(stray) ? "is never closed" : "needs a shell. Quote it, or use: sh -c '…'";
      throw new UserError(
        `Cannot read the command ${quote(line)}: the ${stray} at column ${match.index + 1} ${why}.`,
      );
    }
    if (space === undefined) {
      word = (word ?? "") + (single ?? double?.replace(/\\(["\\])/g, "$1") ?? escaped ?? plain);
    } else if (word !== undefined) {
      words.push(word);
      word = undefined;
    }
  }
  return word === undefined ? words : [...words, word];
}

export function shellWord(text: string): string {
  return `'${text.replaceAll("'", String.raw`'\''`)}'`;
}
