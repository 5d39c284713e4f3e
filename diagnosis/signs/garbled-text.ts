import { Buffer } from "node:buffer";
import { cite } from "../finding.ts";

/** The defaults of Windows in its larger regions. */
const CODE_PAGES = ["windows-1252", "windows-1250", "windows-1251", "shift_jis", "gbk", "big5", "euc-kr"];
const NOT_ASCII = /\P{ASCII}/gu;
const MAX_WORDS = 50;
/** Anything shorter turns up by chance. */
const MIN_LENGTH = 3;

/** A word of one text that the other has only as it reads in the wrong encoding, in words. */
export function garblingIn(before: string, after: string): string | undefined {
  if (before.search(NOT_ASCII) === -1 || after.search(NOT_ASCII) === -1) return;
  const words = [...new Set(before.match(/[\p{L}\p{M}]+/gu))].filter((word) => word.search(NOT_ASCII) !== -1);
  for (const word of words.slice(0, MAX_WORDS).filter((word) => !after.includes(word))) {
    for (const [garbled, how] of misreadings(word)) {
      if (garbled.length >= MIN_LENGTH && after.includes(garbled) && !before.includes(garbled)) {
        return `${cite(word, 60)} became ${cite(garbled, 60)}, which is ${how}`;
      }
    }
  }
}

function* misreadings(word: string): Generator<[garbled: string, how: string]> {
  const bytes = Buffer.from(word);
  for (const page of CODE_PAGES) {
    // In a double-byte code page, an odd last byte joins whatever follows the word.
    const garbled = new TextDecoder(page).decode(bytes).replace(/\uFFFD$/, "");
    if (garbled.search(NOT_ASCII) !== -1) yield [garbled, `UTF-8 read as ${page}`];
  }
  yield [bytes.toString("latin1"), "UTF-8 read as Latin-1"];
  if (/[a-z]{2}/i.test(word)) yield [word.replace(NOT_ASCII, "\uFFFD"), "a code page read as UTF-8"];
}
