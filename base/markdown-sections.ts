export interface Heading {
  heading: string;
  /** 1 to 6. */
  level: number;
}

export interface Section extends Heading {
  /** Runs to the next heading of the same or a shallower level, so it holds its subsections. */
  body: string;
}

/** Splits Markdown at its `#` headings, except inside fenced code. Text before the first is left out. */
export function splitSections(markdown: string): Section[] {
  const lines = markdown.replace(/^\uFEFF/, "").split(/\r\n?|\n/);
  let openFence: string | undefined;
  const headings = lines.map((line) => {
    const [, fence, rest = ""] = /^ {0,3}(`{3,}|~{3,})(.*)/s.exec(line) ?? [];
    if (openFence !== undefined) {
      if (fence?.startsWith(openFence) && rest.trim() === "") openFence = undefined;
      return undefined;
    }
    // Backticks that close on the same line are inline code.
    if (fence !== undefined && !(fence[0] === "`" && rest.includes("`"))) openFence = fence;
    return markdownHeading(line);
  });
  return cutSections(lines, headings);
}

/** Sections of text in any markup. `headings[i]` is set where `lines[i]` is a heading. */
export function cutSections(lines: readonly string[], headings: readonly (Heading | undefined)[]): Section[] {
  return headings.flatMap((found, start) => {
    if (found === undefined) return [];
    let end = start + 1;
    while (end < lines.length && (headings[end]?.level ?? Infinity) > found.level) end++;
    return [{ ...found, body: lines.slice(start + 1, end).join("\n").trim() }];
  });
}

/**
 * The section that a person or a model means. Each way of matching is tried on every heading before the next,
 * looser one: the same text, the same but for case and width, the same but for punctuation, a heading that
 * holds the query, and last the longest heading that the query starts with.
 */
export function findSection<T extends Heading>(sections: readonly T[], query: string): T | undefined {
  const typed = query.trim();
  const bare = typed.replace(/^#+/, "").trim();
  if (bare === "") return undefined;
  const exact = sections.find(({ heading }) => heading === typed) ??
    sections.find(({ heading }) => heading === bare);
  if (exact !== undefined) return exact;

  const wanted = fold(bare);
  const wantedSlug = slug(wanted);
  const folded = sections.map((section) => ({ section, text: fold(section.heading) }));
  const match = folded.find(({ text }) => text === wanted) ??
    folded.find(({ text }) => wantedSlug !== "" && slug(text) === wantedSlug) ??
    folded.find(({ text }) => text.includes(wanted)) ??
    folded.filter(({ text }) => startsWithWords(wanted, text)).sort((a, b) =>
      b.text.length - a.text.length
    )[0];
  return match?.section;
}

function markdownHeading(line: string): Heading | undefined {
  // Japanese keyboards put a full-width space after the hashes, which \s takes.
  const [, hashes, rest = ""] = /^ {0,3}(#{1,6})(\s.*)/s.exec(line) ?? [];
  const heading = rest.trimEnd().replace(/\s#+$/, "").trim();
  return hashes === undefined || heading === "" ? undefined : { heading, level: hashes.length };
}

/** Upper case comes first so that ß meets ss. */
function fold(text: string): string {
  return text.normalize("NFKC").toUpperCase().toLowerCase().replace(/\s+/g, " ").trim();
}

/** Keeps the letters of every script. With ASCII alone, all Japanese headings would be equal. */
function slug(text: string): string {
  return text.match(/[\p{L}\p{M}\p{N}]+/gu)?.join("-") ?? "";
}

/** "Art" does not start "Artillery". Scripts without case are often written without spaces, so they may. */
function startsWithWords(text: string, start: string): boolean {
  const joint = text.slice(start.length - 1, start.length + 1);
  return start !== "" && text.startsWith(start) && !/^[\p{Cased}\p{N}]{2}$/u.test(joint);
}
