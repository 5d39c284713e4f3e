import { type AST, getStaticTOMLValue, ParseError, parseTOML } from "toml-eslint-parser";
import { type DataFile, dataFile, placesIn } from "./data-file.ts";
import { UserError } from "./errors.ts";
import { DEFAULT_MAX_DEPTH, nestsDeeperThan } from "./json.ts";
import { unfenced } from "./markdown-fence.ts";

export function parseTomlFile(saved: string, name: string): DataFile {
  const text = (unfenced(saved)?.text ?? saved).replace(/\r(?!\n)/g, "\n");
  const place = placesIn(name, text);
  try {
    // The parser would build all of a deep nest first.
    if (nestsDeeperThan(text, DEFAULT_MAX_DEPTH)) throw new RangeError();
    const program = parseTOML(text, { tomlVersion: "1.1" });
    const offsets = new Map<string, number>();
    for (const node of program.body[0].body) noteOffsets(node, [], offsets);
    return dataFile(getStaticTOMLValue(program), (path) => {
      const parents = path.map((_, at) => offsets.get(path.slice(0, at + 1).join("\0")));
      return place(parents.findLast((offset) => offset !== undefined) ?? 0);
    });
  } catch (error) {
    if (error instanceof RangeError) {
      throw new UserError(
        `Cannot load ${name}: it nests deeper than the limit of ${DEFAULT_MAX_DEPTH} levels.`,
      );
    }
    if (!(error instanceof ParseError)) throw error;
    throw new UserError(`Cannot load ${place(error.index)}: this is not TOML (${error.message}).`);
  }
}

/** Where each path first appears. */
function noteOffsets(node: AST.TOMLNode, path: PropertyKey[], offsets: Map<string, number>): void {
  if (node.type === "TOMLTable") path = node.resolvedKey;
  if (node.type === "TOMLKeyValue") path = [...path, ...getStaticTOMLValue(node.key)];
  if (path.length > DEFAULT_MAX_DEPTH) throw new RangeError();
  for (let length = 1; length <= path.length; length++) {
    const key = path.slice(0, length).join("\0");
    if (!offsets.has(key)) offsets.set(key, node.range[0]);
  }
  if (node.type === "TOMLKeyValue") noteOffsets(node.value, path, offsets);
  if (node.type === "TOMLArray") {
    node.elements.forEach((item, at) => noteOffsets(item, [...path, at], offsets));
  }
  if (node.type === "TOMLTable" || node.type === "TOMLInlineTable") {
    for (const pair of node.body) noteOffsets(pair, path, offsets);
  }
}
