import type * as z from "zod";
import type { DataFile } from "../../base/data-file.ts";
import { asObject, formatPath, isObject, valueAt } from "../../base/json.ts";
import { didYouMean, quote } from "../../base/text.ts";
import { BUILT_IN_CASES } from "./built-in.ts";
import { SUITE, type SuiteCase, type SuiteFile } from "./suite-schema.ts";

export interface Suite extends Omit<SuiteFile, "cases"> {
  cases: (SuiteCase & { id: string })[];
  ownCases: boolean;
  /** For the caller to throw. The path may count a lone value as a list of one. */
  error(path: readonly PropertyKey[], problem: string): Error;
}

const FACTORS = ["tools", "distractors", "position", "validation", "search"] as const;

/** What YAML anchors are kept under. */
const IGNORED = /^(x-|[._])/;

/** The suite in a file, or an error with the place and the remedy. */
export function checkSuite(file: DataFile): Suite {
  const { value } = file;
  const given = isObject(value)
    ? Object.fromEntries(Object.entries(value).filter(([key]) => !IGNORED.test(key)))
    : value;
  const parsed = SUITE.safeParse(given);
  if (!parsed.success) throw refusal(file, parsed.error.issues);
  const { cases, ...rest } = parsed.data;
  const suite: Suite = {
    ...rest,
    cases: (cases ?? SUITE.shape.cases.unwrap().parse(BUILT_IN_CASES))
      .map((one) => ({ ...one, id: one.id ?? one.prompt.trim() })),
    ownCases: cases !== undefined,
    error: (path, problem) => file.error(asWritten(value, path), problem),
  };
  for (const factor of FACTORS) {
    const again = firstRepeat(suite[factor] ?? []);
    if (again !== -1) throw suite.error([factor, again], `${factor} has this value twice. Keep one.`);
  }
  const again = firstRepeat(suite.cases.map(({ id }) => id));
  if (again !== -1) {
    const problem = `an earlier case is also ${quote(suite.cases[again]!.id)}.`;
    throw suite.error(["cases", again], `${problem} Give each its own id, or use repeats.`);
  }
  return suite;
}

/** The index of the first value that came before, or -1. */
export function firstRepeat(values: readonly unknown[]): number {
  const seen = new Set<unknown>();
  return values.findIndex((value) => seen.size === seen.add(value).size);
}

function refusal(file: DataFile, issues: z.core.$ZodIssue[]): Error {
  // A newer format explains all else. A misspelt key also makes the right one missing, and says more.
  const issue = issues.find(({ path }) => path[0] === "format") ??
    issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0]!;
  const path = asWritten(file.value, issue.path);
  const field = formatPath(path) || "the file";
  if (issue.code === "unrecognized_keys") {
    const key = issue.keys[0]!;
    const known = issue.message.split(", ").filter((name) => name !== "$schema");
    const hint = didYouMean(key, known) || ` The keys are: ${known.join(", ")}.`;
    return file.error([...path, key], `${field} has the unknown key ${quote(key)}.${hint}`);
  }
  const value = valueAt(file.value, path);
  if (path[0] === "cases" && path.includes("arguments")) {
    return file.error(path, `${field}: ${issue.message.replace(/\.?$/, ".")}`);
  }
  const found = value === undefined ? "missing" : value === null ? "empty" : quote(value, 60);
  return file.error(path, `${field} is ${found}. Expected ${issue.message}.`);
}

/** Leaves out the steps that only a shorthand's expansion has. */
function asWritten(root: unknown, path: readonly PropertyKey[]): PropertyKey[] {
  const written: PropertyKey[] = [];
  for (const key of path) {
    const holder = valueAt(root, written);
    if (Array.isArray(holder)) written.push(typeof key === "number" ? key : Number(key) - 1);
    else if (typeof key !== "number" && holder === asObject(holder)) written.push(key);
  }
  return written;
}
