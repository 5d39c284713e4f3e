// Fails where an import points against the layers, or where code below the command line reads the environment.
import { dirname, join, relative } from "node:path";

/** A file may import from its own layer and from those after it. */
const LAYERS = [
  ["main.ts", "cli", "scripts", "examples"],
  ["mod.ts"],
  ["app"],
  ["web"],
  ["experiments"],
  ["mock"],
  ["diagnosis"],
  ["clients"],
  ["trace"],
  ["tools"],
  ["wires"],
  ["mcp"],
  ["schema"],
  ["store"],
  ["base"],
  ["fixtures", "deno.json"],
];

function layerOf(path: string): number {
  return LAYERS.findIndex((names) => names.includes(path.split(/[/\\]/)[0]!));
}

const problems = Deno.args.flatMap((file) => {
  const text = Deno.readTextFileSync(file);
  const layer = layerOf(file);
  if (layer === -1) return [`${file} belongs to no layer.`];
  const found = [...text.matchAll(/(?:from |import\(?)"(\.\.?\/[^"]+)"/g)]
    .map((match) => relative(".", join(dirname(file), match[1]!)))
    .filter((target) => layerOf(target) < layer)
    .map((target) => `${file} imports ${target}, which is above it.`);
  if (layer > 0 && /\b(Deno\.(env|args)|process\.(env|argv))\b/.test(text)) {
    found.push(`${file} reads the environment.`);
  }
  return found;
});
for (const problem of problems) console.error(problem);
Deno.exit(problems.length > 0 || Deno.args.length === 0 ? 1 : 0);
