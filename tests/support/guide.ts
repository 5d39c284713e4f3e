// Reads the commands of a guide, and compares what they print with what it shows.
import assert from "node:assert/strict";

const BLOCK = /^(<!-- needs: .+ -->\n\n)?```(\w*)\n([^]*?)^```$/gm;
const DATA = ["yaml", "json"];
const OMITTED = "…";
const VOLATILE = [
  // From source, the lab spells out the command that started it.
  [/\S*deno run .*?main\.ts/g, "toolcall-lab"],
  [/(?<=mcp-toolcall-lab )\d\S+/g, "VERSION"],
  [/(?<=127\.0\.0\.1:)\d+/g, "PORT"],
  [/(?<=chat_)[\da-f]{24}/g, "ID"],
];

/**
 * The `$` commands of the console blocks, each with the lines shown after it. A block that needs an outside program
 * follows `<!-- needs: WHAT -->`, and is left out.
 */
export function guideSteps(markdown) {
  return [...markdown.matchAll(BLOCK)].flatMap(([, needs, language, body]) => {
    if (needs || DATA.includes(language)) return [];
    assert.ok(
      language === "console" && body.startsWith("$ "),
      `This block must be a console block that starts with "$ ", or follow <!-- needs: WHAT -->:\n${body}`,
    );
    return body.split(/^\$ /m).slice(1).map((step) => {
      const [command, ...shown] = step.split("\n");
      return { command, shown: shown.join("\n") };
    });
  });
}

/** Whether the lines are the same, but for blank ones and for any number of them where the guide has `…`. */
export function isShown(printed, shown) {
  const pattern = lines(shown).map((line) => line === OMITTED ? "(?:.*\n)*?" : `${RegExp.escape(line)}\n`);
  return new RegExp(`^${pattern.join("")}$`).test(lines(printed).map((line) => `${line}\n`).join(""));
}

function lines(text) {
  const steady = VOLATILE.reduce((text, [pattern, name]) => text.replace(pattern, name), text);
  return steady.split("\n").map((line) => line.trimEnd()).filter(Boolean);
}
