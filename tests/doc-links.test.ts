import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { splitSections } from "../base/markdown-sections.ts";
import { ROOT, tempDir } from "./support/process.ts";

const NOT_OURS = /^(\.|node_modules$|dist$|test-results$)/;
const CODE = /^ *(`{3,})[^]*?^ *\1 *$|(`+)[^`\n][^\n]*?\2/gm;
const TARGET = /\]\(([^\s)]+)[^)]*\)|^\[[^\]]+\]: +(\S+)/gm;

function markdownFiles(folder) {
  return [...Deno.readDirSync(folder)].filter(({ name }) => !NOT_OURS.test(name)).flatMap((entry) => {
    const path = join(folder, entry.name);
    return entry.isDirectory ? markdownFiles(path) : path.endsWith(".md") ? [path] : [];
  });
}

/** As GitHub makes them: a heading that comes again gets -1, -2 and so on. */
function anchors(file) {
  const slugs = splitSections(Deno.readTextFileSync(file)).map(({ heading }) =>
    heading.replace(/\]\([^)]*\)/g, "").toLowerCase().replace(/[^\p{L}\p{N}_ -]/gu, "").replaceAll(" ", "-")
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier === 0 ? slug : `${slug}-${earlier}`;
  });
}

function brokenLinks(folder) {
  return markdownFiles(folder).flatMap((file) =>
    [...Deno.readTextFileSync(file).replace(CODE, "").matchAll(TARGET)]
      .map(([, inline, reference]) => inline ?? reference)
      .filter((link) => !URL.canParse(link) && !resolves(link, file))
      .map((link) => `${relative(folder, file)}: ${link}`)
  );
}

function resolves(link, from) {
  const [path, anchor] = link.split("#").map(decodeURIComponent);
  const target = path === "" ? from : join(dirname(from), path);
  return existsSync(target) && (!anchor || !target.endsWith(".md") || anchors(target).includes(anchor));
}

Deno.test("every relative link and anchor in the Markdown files resolves", () => {
  assert.deepEqual(brokenLinks(ROOT), []);
});

Deno.test("a missing file or heading is a broken link, and code holds no links", () => {
  using dir = tempDir();
  dir.write("b.md", "# Under `run`, HTTP+SSE\n## Limits\n## Limits\n```sh\n# comment\n```\n");
  dir.write(
    "a.md",
    `[ok](b.md#under-run-httpsse) [\`ok\`](b.md#limits-1) [ok](https://example.com/x) \`[code](no.md)\`
\`\`\`
[code](no.md)
\`\`\`
![gone](c.png) [\`gone\`](b.md#comment) [gone](#limits)
[name]: d.md`,
  );
  assert.deepEqual(brokenLinks(dir.path), [
    "a.md: c.png",
    "a.md: b.md#comment",
    "a.md: #limits",
    "a.md: d.md",
  ]);
});
