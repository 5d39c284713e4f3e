// Fails where an import points against the layers or closes a circle, and where code below the command line reads
// the environment.
import { dirname, join, relative } from "node:path";

/** A file may import from its own layer and from those after it. */
const LAYERS = [
  ["main.ts", "mod.ts", "scripts", "examples"],
  ["cli"],
  ["app"],
  ["web"],
  ["node"],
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
const MAY_READ_ENVIRONMENT = /^(main\.ts$|(cli|scripts|examples)[/\\])/;
const ANY_IMPORT = /(?:from |import ?\(?\s*)"(\.\.?\/[^"]+)"/g;
/** What runs before the file does: not `import type`, braces with only types in them, or `import()`. */
const VALUE_IMPORT =
  /^(?:import|export) (?!type |\{(?:\s*type [\w ]+,?)+\s*\})(?:[\w\s{},*$]+ from )?"(\.\.?\/[^"]+)"/gm;

const texts = new Map(Deno.args.map((file) => [relative(".", file), Deno.readTextFileSync(file)]));
const problems: string[] = [];
const visited = new Set<string>();

function layerOf(path: string): number {
  return LAYERS.findIndex((names) => names.includes(path.split(/[/\\]/)[0]!));
}

function importsOf(file: string, kind: RegExp): string[] {
  return [...texts.get(file)?.matchAll(kind) ?? []].map(([, to]) => relative(".", join(dirname(file), to!)));
}

function findCircles(file: string, importers: string[]): void {
  const start = importers.indexOf(file);
  if (start !== -1) problems.push(`A circle of imports: ${[...importers.slice(start), file].join(" -> ")}.`);
  if (visited.has(file)) return;
  visited.add(file);
  for (const target of importsOf(file, VALUE_IMPORT)) findCircles(target, [...importers, file]);
}

for (const [file, text] of texts) {
  const layer = layerOf(file);
  if (layer === -1) problems.push(`${file} belongs to no layer.`);
  for (const target of importsOf(file, ANY_IMPORT)) {
    if (layerOf(target) < layer) problems.push(`${file} imports ${target}, which is above it.`);
  }
  if (!MAY_READ_ENVIRONMENT.test(file) && /\b(Deno\.(env|args)|process\.(env|argv))\b/.test(text)) {
    problems.push(`${file} reads the environment.`);
  }
  findCircles(file, []);
}
for (const problem of problems) console.error(problem);
Deno.exit(problems.length > 0 || texts.size === 0 ? 1 : 0);
