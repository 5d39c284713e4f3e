import { cutSections, findSection, type Heading, type Section } from "../../base/markdown-sections.ts";

/** The whole article under its title, then each section. Headings inside a body are in Markdown form. */
export function articleSections({ title, extract }: { title: string; extract: string }): Section[] {
  // The text is never parsed as Markdown: a line of quoted code may start with "#" or a fence.
  const headings: (Heading | undefined)[] = [];
  const lines = extract.split(/\r\n?|\n/).map((line) => {
    const found = wikiHeading(line);
    headings.push(found);
    return found ? `${"#".repeat(found.level)} ${found.heading}` : line;
  });
  return [{ heading: title, level: 1, body: lines.join("\n").trim() }, ...cutSections(lines, headings)];
}

/** Also takes a heading copied from the extract with its `==` markers. */
export function findArticleSection(sections: readonly Section[], query: string): Section | undefined {
  return findSection(sections, wikiHeading(query.trim())?.heading ?? query);
}

function wikiHeading(line: string): Heading | undefined {
  if (!line.startsWith("=")) return undefined;
  const text = line.trimEnd();
  let level = 0;
  while (level < 6 && text[level] === "=" && text.at(-1 - level) === "=") level++;
  const heading = text.slice(level, -level).trim();
  return /[^=]/.test(heading) ? { heading, level } : undefined;
}
