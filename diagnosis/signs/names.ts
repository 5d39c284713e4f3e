import { LRUCache } from "lru-cache";
import { asObject, asString, type JsonObject } from "../../base/json.ts";
import type { OfferedTool } from "../../wires/round.ts";
import { builtInTools } from "../../clients/conventions/own-tools.ts";

/** A tool as a server lists it. */
export type ListedTool = JsonObject & { name: string };

const MAX_PARTS = 24;
/** Clients cut a name at about the providers' limit, and some end it with a hash. */
const CUT_LENGTH = 40;
/** Scores have hundredths, so a gap of one can come out just below it. */
const ALMOST_ONE = 0.999;

/** Whether a client could have made one name of the other, by a prefix, a suffix or other punctuation. */
export function wraps(offered: string, listed: string): boolean {
  return offered === listed || innerNames(offered).includes(squash(listed));
}

/** The listed tool behind each offered name. A client's own tools, and other servers', have no entry. */
export function pairTools(
  offered: readonly OfferedTool[],
  listed: readonly ListedTool[],
): Map<string, ListedTool> {
  const byName = Map.groupBy(listed, ({ name }) => squash(name));
  const byDescription = Map.groupBy(listed, ({ description }) => description);
  const builtIn = new Set(builtInTools(offered));
  const pairs = offered.flatMap((tool) => {
    const named = innerNames(tool.name).flatMap((name) => byName.get(name) ?? []);
    const described = tool.description ? byDescription.get(tool.description) ?? [] : [];
    const cut = named.length === 0 && tool.name.length >= CUT_LENGTH
      ? listed.filter((other) => overlaps(tool, other))
      : [];
    const candidates = [...named, ...cut, ...described.length === 1 ? described : []];
    const scored = candidates.map((other) => ({
      name: tool.name,
      tool: other,
      score: likeness(tool, other, builtIn.has(tool)),
    }));
    return scored.sort((a, b) => b.score - a.score).slice(0, 1).filter(({ score }) => score > 0);
  });
  // The client's own `web_search` is not the server's `search` where `docs_search` fits that better.
  const best = new Map<ListedTool, number>();
  for (const { tool, score } of pairs) best.set(tool, Math.max(score, best.get(tool) ?? 0));
  return new Map(
    pairs.filter(({ tool, score }) => best.get(tool)! - score < ALMOST_ONE).map((
      { name, tool },
    ) => [name, tool]),
  );
}

/** Above zero where the two may be one tool. A longer name breaks ties. */
function likeness(offered: OfferedTool, listed: ListedTool, isBuiltIn: boolean): number {
  const [mine, theirs] = [offered.description?.trim() ?? "", asString(listed.description)?.trim() ?? ""];
  const described = mine !== "" && theirs !== "" &&
    (mine.includes(theirs.slice(0, 200)) || theirs.includes(mine));
  const keys = Object.keys(asObject(offered.parameters?.properties));
  const known = asObject(asObject(listed.inputSchema).properties);
  const foreignKeys = keys.length > 0 && keys.every((key) => !Object.hasOwn(known, key));
  const exact = offered.name === listed.name;
  const foreignText = mine !== "" && theirs !== "" && !described;
  const isOneWord = !/[^a-z]/.test(listed.name);
  // A client's own tool may have a server's very name.
  if (foreignText && (isBuiltIn || (foreignKeys && Object.keys(known).length > 0))) return 0;
  if (!exact && foreignText && (foreignKeys || isOneWord)) return 0;
  return 1 + Number(exact) * 2 + Number(described) * 3 + Number(!foreignKeys) +
    Math.min(listed.name.length, 99) / 100;
}

function overlaps(offered: OfferedTool, listed: ListedTool): boolean {
  const name = squash(listed.name);
  return name.length > 24 &&
    [name.slice(0, 24), name.slice(-24)].some((end) => squash(offered.name).includes(end));
}

const knownNames = new LRUCache<string, readonly string[]>({
  maxSize: 2 ** 20,
  sizeCalculation: (names, name) => (names.length + 1) * (name.length + 20),
  memoMethod: runsOfWords,
});

/** Each run of whole words within a name. The same few names are compared over and over. */
function innerNames(name: string): readonly string[] {
  return knownNames.memo(name);
}

function runsOfWords(name: string): string[] {
  const parts = name.split(/[^\p{L}\p{N}]+|(?<=\p{Ll})(?=\p{Lu})/u).filter(Boolean).map(squash);
  if (parts.length > MAX_PARTS) return [parts.join("")];
  return parts.flatMap((_, start) =>
    parts.slice(start).map((_, length) => parts.slice(start, start + length + 1).join(""))
  );
}

function squash(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

/** The offered name that a written one stands for. Models often leave the client's prefix or suffix out. */
export function offeredName(written: string, offered: readonly OfferedTool[]): string | undefined {
  const exact = offered.find(({ name }) => name === written);
  if (exact || !/[_.-]|\p{Ll}\p{Lu}/u.test(written)) return exact?.name;
  const bare = squash(written);
  return offered.find(({ name }) => squash(name).includes(bare) && wraps(name, written))?.name;
}
