// deno run -A tests/support/surface.ts FOLDER writes what this checkout offers and no release has yet, for a new release.
import { outputs } from "./surface/commands.ts";
import { flags, publicNames, vocabulary } from "./surface/names.ts";
import { releasedLines } from "./surface/releases.ts";
import { routes } from "./surface/routes.ts";

/** Each file of a release, what it holds, and how to find today's lines. A line is one fact, so more may be added. */
export const SURFACE = [
  ["surface.txt", "public name", publicNames],
  ["flags.txt", "flag's value, default and variable", flags],
  ["vocabulary.txt", "anti-pattern id, quirk, fault and mock-file key", vocabulary],
  ["routes.txt", "route of serve and tap", routes],
];

/** It starts a process for each command, so it is among the slow tests. */
export const OUTPUTS = ["outputs.txt", "exit code and --json member", outputs];

if (import.meta.main) {
  const [folder] = Deno.args;
  if (!folder) throw new Error("Give the folder to write, such as fixtures/released/0.3.0.");
  Deno.mkdirSync(folder, { recursive: true });
  for (const [file, , find] of [...SURFACE, OUTPUTS]) {
    const lines = [...new Set(await find()).difference(new Set(releasedLines(file)))].sort();
    Deno.writeTextFileSync(`${folder}/${file}`, `${lines.join("\n")}\n`, { createNew: true });
  }
}
