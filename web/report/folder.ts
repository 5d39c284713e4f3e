import { existsSync, readdirSync, realpathSync } from "node:fs";
import { isAbsolute, join, relative, sep } from "node:path";
import { reasonOf, UserError } from "../../base/errors.ts";
import { asArray, asObject, asString, tryParse } from "../../base/json.ts";
import { NAME } from "../../base/version.ts";
import { writeWhole } from "../../base/write-whole.ts";
import type { SiteFiles } from "./site.ts";

const SUMMARY = "summary.json";
/** All that a report ever writes. Whatever else a summary.json lists is never removed. */
const OWN_PATH = /^(?:(?:assets|logs)\/[\w-]+\.\w+|(?:index|run-\d+)\.html|build_meta\.json|summary\.json)$/;
const RAW_LOG = /\.(?:jsonl(?:\.\d+)?|har)$|(?:^|\/)last-run\.json$/i;

/**
 * Puts the site in place of the report that the folder held, so that a log which was published once does not stay.
 * Other files, such as CNAME, are left. It returns the content of summary.json.
 */
export async function writeSite(
  folder: string,
  { files, summary }: { files: SiteFiles; summary: object },
  inputs: string[],
): Promise<object> {
  const paths = [...files.keys(), SUMMARY];
  const writeSummary = (listed: string[]): Promise<void> =>
    writeWhole(join(folder, SUMMARY), `${JSON.stringify({ ...summary, files: listed }, null, 2)}\n`);
  try {
    const earlier = earlierFiles(folder);
    checkFolder(folder, paths, earlier, inputs);
    // Listed first, so that the next run can clear up after one that was cut short.
    await writeSummary([...new Set([...earlier, ...paths])]);
    for (const path of earlier) if (path !== SUMMARY) await Deno.remove(join(folder, path));
    for (const [path, content] of files) await writeWhole(join(folder, path), content);
    await writeSummary(paths);
    return { ...summary, files: paths };
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(
      `Cannot write the report to ${folder}: ${reasonOf(error)}. Give --out another folder.`,
    );
  }
}

export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

function earlierFiles(folder: string): string[] {
  if (!existsSync(join(folder, SUMMARY))) return [];
  const { source, files } = asObject(tryParse(Deno.readTextFileSync(join(folder, SUMMARY))));
  return (source === NAME ? asArray(files) : []).flatMap((path) => asString(path) ?? [])
    .filter((path) => OWN_PATH.test(path) && existsSync(join(folder, path)));
}

function checkFolder(folder: string, paths: string[], earlier: string[], inputs: string[]): void {
  if (!existsSync(folder)) return;
  if (!Deno.statSync(folder).isDirectory) throw new Error("it is a file");
  const refuse = (why: string): never => {
    throw new UserError(
      `Cannot write the report to ${folder}: ${why}. Move it, or give --out another folder.`,
    );
  };
  const input = inputs.find((path) => existsSync(path) && isInside(realpathSync(folder), realpathSync(path)));
  if (input) refuse(`the input ${input} is in it, and would be published`);
  const taken = paths.find((path) => !earlier.includes(path) && existsSync(join(folder, path)));
  if (taken) refuse(`its ${taken} is not from an earlier report, and would be overwritten`);
  for (const path of filesIn(folder)) {
    if (RAW_LOG.test(path) && !earlier.includes(path)) {
      refuse(`the log ${path} is in it, and would be published`);
    }
  }
}

function* filesIn(folder: string, prefix = ""): Generator<string> {
  for (const entry of readdirSync(join(folder, prefix), { withFileTypes: true })) {
    if (!entry.isDirectory()) yield prefix + entry.name;
    else if (entry.name !== ".git") yield* filesIn(folder, `${prefix}${entry.name}/`);
  }
}
