import { join } from "node:path";
import { readTextFile } from "../../base/data-file.ts";
import { reasonOf, UserError } from "../../base/errors.ts";
import { findSection, type Section, splitSections } from "../../base/markdown-sections.ts";
import { formatBytes } from "../../base/text.ts";

const MAX_CORPUS_BYTES = 64 * 2 ** 20;
const MAX_HEADINGS_SHOWN = 12;

/** The sections of the Markdown files in a folder, in the order of their names. */
export async function loadCorpus(folder: string): Promise<Section[]> {
  const entries = await Array.fromAsync(Deno.readDir(folder)).catch((error) => {
    throw new UserError(
      `Cannot read the corpus ${folder}: ${reasonOf(error)}. Give a folder of Markdown files.`,
    );
  });
  const names = entries.filter(({ name, isDirectory }) =>
    !isDirectory && /^[^.].*\.(md|markdown)$/i.test(name)
  );
  const files: Section[][] = [];
  let size = 0;
  for (const name of names.map((entry) => entry.name).sort()) {
    const text = await readTextFile(join(folder, name));
    size += text.length;
    if (size > MAX_CORPUS_BYTES) {
      throw new UserError(
        `Cannot load the corpus ${folder}: it is past the limit of ${formatBytes(MAX_CORPUS_BYTES)}.`,
      );
    }
    files.push(splitSections(text));
  }
  const sections = files.flat();
  if (sections.length > 0) return sections;
  throw new UserError(
    `Cannot load the corpus ${folder}: it has no .md file with a heading such as "# Title".`,
  );
}

/** The body under the heading that the prompt is. A prompt that starts with # asks for a heading and nothing else. */
export function exactAnswer(corpus: readonly Section[], prompt: string): string | undefined {
  if (prompt.startsWith("#")) return closeAnswer(corpus, prompt) ?? missAnswer(corpus);
  const section = findSection(corpus, prompt);
  return section?.heading.toLowerCase() === prompt.toLowerCase() ? bodyOf(section) : undefined;
}

export function closeAnswer(corpus: readonly Section[], prompt: string): string | undefined {
  const section = findSection(corpus, prompt);
  return section && bodyOf(section);
}

export function missAnswer(corpus: readonly Section[]): string {
  const headings = corpus.slice(0, MAX_HEADINGS_SHOWN).map(({ heading }) => heading);
  return `No heading matched. Try one of: ${headings.join(", ")}.`;
}

function bodyOf({ heading, body }: Section): string {
  return body || `The section "${heading}" is empty.`;
}
