import { join } from "node:path";
import * as z from "zod";
import { type DataFile, readDataFile, valueError } from "../../base/data-file.ts";
import { reasonOf, UserError } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import sampleBugs from "../../fixtures/qa/bugs.json" with { type: "json" };
import sampleCases from "../../fixtures/qa/test_cases.json" with { type: "json" };

export const CASES_FILE = "test_cases.json";
export const BUGS_FILE = "bugs.json";
export const SEVERITIES = ["critical", "high", "medium", "low"] as const;

/** A list is undefined where the user's folder has no file for it. Samples never stand in for a user's data. */
export interface QaData {
  cases?: TestCase[];
  bugs?: Bug[];
}
export type TestCase = z.output<typeof CASES>[number];
export type Bug = z.output<typeof BUGS>[number];

export async function loadQaData(folder?: string): Promise<QaData> {
  if (folder === undefined) return { cases: CASES.parse(sampleCases), bugs: BUGS.parse(sampleBugs) };
  const names = await namesIn(folder);
  async function load<Row extends { id: string }>(
    wanted: string,
    schema: z.ZodType<Row[]>,
  ): Promise<Row[] | undefined> {
    const name = names.includes(wanted) ? wanted : names.find((name) => name.toLowerCase() === wanted);
    return name === undefined ? undefined : check(await readDataFile(join(folder!, name)), schema);
  }
  const data = { cases: await load(CASES_FILE, CASES), bugs: await load(BUGS_FILE, BUGS) };
  if (data.cases || data.bugs) return data;
  throw new UserError(`Cannot load QA data from ${folder}: it holds neither ${CASES_FILE} nor ${BUGS_FILE}.`);
}

const text = z.string({ error: "expected text" });
const scalar = z.union([z.string(), z.number(), z.boolean()], {
  error: "expected text, a number, true or false",
})
  .transform(String);
const id = z.union([z.string(), z.int()], { error: "expected text or a whole number" })
  .transform((value) => String(value).trim()).refine(Boolean, { error: "expected an id that is not blank" });
const optionalText = text.nullish().transform((value) => value ?? "");
const severityError = { error: `expected one of ${SEVERITIES.join(", ")}` };
const objectError = { error: "expected an object" };

const CASES = z.array(
  z.object({
    id,
    name: text,
    steps: z.array(z.object({ action: text, expected: scalar, simulated_actual: scalar }, objectError), {
      error: "expected a list of steps",
    }).min(1, { error: "expected at least one step" }),
  }, objectError),
  { error: "expected a list of test cases, in [ ]" },
);

const BUGS = z.array(
  z.object({
    id,
    title: text,
    description: optionalText,
    severity: z.string(severityError).trim().toLowerCase().pipe(z.enum(SEVERITIES, severityError)),
    status: optionalText,
    component: optionalText,
  }, objectError),
  { error: "expected a list of bugs, in [ ]" },
);

async function namesIn(folder: string): Promise<string[]> {
  try {
    return (await Array.fromAsync(Deno.readDir(folder), (entry) => entry.name)).sort();
  } catch (error) {
    const why = error instanceof Deno.errors.NotFound
      ? "there is no such folder"
      : error instanceof Deno.errors.NotADirectory
      ? "it is not a folder"
      : reasonOf(error);
    throw new UserError(
      `Cannot load QA data from ${folder}: ${why}. Name the folder that holds ${CASES_FILE} or ${BUGS_FILE}.`,
    );
  }
}

function check<Row extends { id: string }>(file: DataFile, schema: z.ZodType<Row[]>): Row[] {
  const parsed = schema.safeParse(file.value);
  if (!parsed.success) {
    const { path, message } = parsed.error.issues[0]!;
    throw valueError(file, path, message);
  }
  const seen = new Map<string, number>();
  for (const [index, { id }] of parsed.data.entries()) {
    const first = seen.get(id);
    if (first !== undefined) {
      throw file.error(
        [index, "id"],
        `the id ${quote(id)} is already used at ${file.locate([first, "id"])}.`,
      );
    }
    seen.set(id, index);
  }
  return parsed.data;
}
