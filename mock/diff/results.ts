import { Buffer, isUtf8 } from "node:buffer";
import { parseExact } from "../../base/exact-json.ts";
import {
  asArray,
  asObject,
  DEFAULT_MAX_DEPTH,
  formatPath,
  isObject,
  type JsonObject,
  nestsDeeperThan,
  sortedJson,
  spelled,
  tryParse,
  valueAt,
  without,
} from "../../base/json.ts";
import { plural, quote } from "../../base/text.ts";
import { resultText } from "../../trace/mcp-messages.ts";
import { matches, type Path } from "../server/match.ts";
import type { Reply } from "../server/record/replies.ts";
import { textMirrorsStructure } from "../server/rules/twin-answers.ts";
import type { Finding } from "./report.ts";
import { differOnlyByChance, differsOnlyWhereTheyDo } from "./volatile.ts";

export type Outcome = Omit<Reply, "params">;

export interface ResultComparison {
  findings: Finding[];
  volatile: number;
}

/** `lives` are the answers to the same request, sent once or more. What differs between them is left out. */
export function compareResults(recorded: Outcome, lives: Outcome[]): ResultComparison {
  const comparison: ResultComparison = { findings: [], volatile: 0 };
  const note = (level: Finding["level"], path: Path, message: string, old?: unknown, now?: unknown): void =>
    void comparison.findings.push({ level, path: formatPath(path), message, old, new: now });
  const [failed, fails] = [failureOf(recorded), failureOf(lives[0]!)];
  if (failed !== undefined || fails !== undefined) {
    if (failed === undefined) {
      note(
        lives.every((live) => failureOf(live) !== undefined) ? "breaking" : "undecided",
        [],
        `now fails: ${quote(fails, 200)}`,
      );
    } else if (fails === undefined) note("undecided", [], `failed with ${quote(failed)}, and now succeeds`);
    else if (failed !== fails && !differOnlyByChance("", failed, fails)) {
      note("reworded", [], "error", failed, fails);
    }
    return comparison;
  }

  function walk(was: unknown, all: unknown[], path: Path): void {
    const [is] = all;
    if (sortedJson(was) === sortedJson(is) || (!isObject(was) && !Array.isArray(was) && matches(was, is))) {
      return;
    }
    const varies = all.some((other) => sortedJson(other) !== sortedJson(is));
    const inner = (key: string | number): unknown[] => all.map((one) => valueAt(one, [key]));
    if (isObject(was) && isObject(is)) {
      for (const key of new Set([...Object.keys(was), ...Object.keys(is)])) {
        if (Object.hasOwn(was, key)) walk(was[key], inner(key), [...path, key]);
        else note("compatible", [...path, key], "is new");
      }
    } else if (Array.isArray(was) && Array.isArray(is)) {
      if (sameItems(was, is)) return note("compatible", path, "is in another order");
      if (all.some((other) => asArray(other).length !== is.length)) comparison.volatile++;
      else if (was.length === is.length) was.forEach((item, i) => walk(item, inner(i), [...path, i]));
      else note("breaking", path, describeItems(was, is, "item"), was, is);
    } else if (typeof was === "string" && typeof is === "string") walkText(was, all.map(spelled), path);
    else if (is === undefined && !varies) note("breaking", path, "is gone", was);
    else if (
      (varies && all.some((one) => typeof one === typeof was)) ||
      differOnlyByChance(String(path.at(-1)), was, is)
    ) comparison.volatile++;
    else note("breaking", path, `${quote(was)} → ${quote(is)}`, was, is);
  }

  function walkText(was: string, all: string[], path: Path): void {
    if (path.at(-1) === "blob") {
      const bytes = [was, ...all].map((text) => Buffer.from(text, "base64"));
      if (bytes.every(isUtf8)) {
        return walkText(String(bytes[0]), bytes.slice(1).map(String), [...path, "(decoded)"]);
      }
    }
    const [data, ...now] = [was, ...all].map(dataIn);
    if (data !== undefined && now[0] !== undefined) return walk(data, now, path);
    const [before, after, ...others] = [was, ...all].map((text) => text.trimEnd().split(/\r?\n/)) as [
      string[],
      string[],
      ...string[][],
    ];
    if (others.some((lines) => lines.length !== after.length)) return void comparison.volatile++;
    if (before.length !== after.length) {
      return note("breaking", path, describeItems(before, after, "line"), was, all[0]);
    }
    const changed = before.keys().filter((i) => before[i] !== after[i]).toArray();
    if (changed.length > 0 && sameItems(before, after)) {
      return note("compatible", path, "is in another order");
    }
    const real = changed.filter((i) =>
      !differOnlyByChance(String(path.at(-1)), before[i], after[i]) &&
      !differsOnlyWhereTheyDo(before[i]!, [after, ...others].map((lines) => lines[i]!))
    );
    comparison.volatile += changed.length - real.length;
    if (real.length === 0) return;
    const more = real.length > 1 ? `, and ${plural(real.length - 1, "more line")}` : "";
    note("breaking", path, describeLine(before[real[0]!]!, after[real[0]!]!) + more, was, all[0]);
  }

  const results = lives.flatMap((live) => failureOf(live) === undefined ? [live.result!] : []);
  const [was, is] = [recorded.result!, results[0]!];
  // A change that shows in both forms is told once.
  const isTwin = textMirrorsStructure(was) && textMirrorsStructure(is);
  const structure = was.structuredContent;
  const asText = [was, ...results].every(({ content }) =>
    asArray(content).length === 1 && asObject(asArray(content)[0]).type === "text"
  );
  walk(partsOf(was, asText), results.map((result) => partsOf(result, asText)), []);
  if (structure == null && is.structuredContent != null) note("compatible", ["structuredContent"], "is new");
  else if (structure != null && !(isTwin && comparison.findings.length + comparison.volatile > 0)) {
    walk(structure, results.map((result) => result.structuredContent), ["structuredContent"]);
  }
  return comparison;
}

function failureOf({ result, error }: Outcome): string | undefined {
  return error ? spelled(error.message) : result?.isError === true ? resultText(result) : undefined;
}

/** Without what the protocol adds, and with a lone text block as `text`. */
function partsOf(result: JsonObject, asText: boolean): JsonObject {
  if (asText) return { text: resultText(result) };
  const parts = without(result, [
    "structuredContent",
    "isError",
    "_meta",
    "resultType",
    "ttlMs",
    "cacheScope",
    "description",
  ]);
  if (parts.content) {
    parts.content = asArray(parts.content).map((block) => without(asObject(block), ["_meta"]));
  }
  return parts;
}

function dataIn(text: string): unknown {
  const isData = /^\s*[[{]/.test(text) && !nestsDeeperThan(text, DEFAULT_MAX_DEPTH) &&
    tryParse(text) !== undefined;
  return isData ? parseExact(text) : undefined;
}

function sameItems(a: unknown[], b: unknown[]): boolean {
  return a.map(sortedJson).sort().join("\n") === b.map(sortedJson).sort().join("\n");
}

function describeItems(was: unknown[], is: unknown[], noun: string): string {
  const only = (items: unknown[], others: unknown[], verb: string): string[] => {
    const known = new Set(others.map(sortedJson));
    return items.filter((item) => !known.has(sortedJson(item))).slice(0, 1).map((item) =>
      `${verb} ${quote(item)}`
    );
  };
  return [`${plural(was.length, noun)} → ${is.length}`, ...only(was, is, "lost"), ...only(is, was, "gained")]
    .join("; ");
}

/** From just before the first difference, which in a long line would be cut off. */
function describeLine(was: string, is: string): string {
  let same = 0;
  while (same < was.length && was[same] === is[same]) same++;
  return [was, is].map((line) => quote(same > 60 ? `…${line.slice(same - 20)}` : line, 100)).join(" → ");
}
