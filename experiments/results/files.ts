import { mkdirSync } from "node:fs";
import { dirname, extname } from "node:path";
import { reasonOf, UserError } from "../../base/errors.ts";
import { identityOf, statOf } from "../../base/file-identity.ts";
import { checkWritable } from "../../base/write-whole.ts";

/** By flag: the endings that its files have, or how a file that it wrote begins. */
const OWN = {
  jsonl: { start: /^\{"v":1,"event":"trial"/, endings: [], example: "results.jsonl" },
  csv: { start: /,passed,endpoint_errors,/, endings: [".csv"], example: "results.csv" },
  html: { start: /^<!DOCTYPE html>/, endings: [".html", ".htm"], example: "results.html" },
  junit: { start: /<testsuites?[\s>]/, endings: [".xml"], example: "results.xml" },
  out: { start: /"event":\s*"drill"/, endings: [], example: "drill.json" },
  // A log is appended to, and refuses by itself a file that is not a trace.
  log: { start: /^/, endings: [], example: "trace.jsonl" },
} satisfies Record<string, { start: RegExp; endings: string[]; example: string }>;

type FileKind = keyof typeof OWN;

/** Refuses, before a long run, what could not be written after it or would destroy something else. */
export function checkFiles(
  outputs: Partial<Record<FileKind, string>>,
  inputs: readonly (string | undefined)[],
): void {
  const taken = new Map(inputs.flatMap((path) => path ? [[identityOf(path), "an input of this run"]] : []));
  for (const [kind, path] of Object.entries(outputs) as [FileKind, string?][]) {
    if (path === undefined) continue;
    const refuse = (why: string): UserError =>
      new UserError(
        `Cannot write ${path}: ${why}. Give --${kind} a file of its own, such as ${OWN[kind].example}.`,
      );
    if (path === "" || path.startsWith("-")) throw refuse("that is not a file's name");
    const info = statOf(path);
    if (info?.isDirectory() || /[/\\]$/.test(path)) throw refuse("it is a folder");
    if (info && !info.isFile()) continue;
    const use = taken.get(identityOf(path));
    if (use) throw refuse(`it is also ${use}`);
    taken.set(identityOf(path), `the --${kind} file`);
    try {
      // `--jsonl suite.yaml` is easily typed as if the flag were a switch.
      if (info?.size && !isOwn(kind, path)) throw new Error("it holds something other than results");
      mkdirSync(dirname(path), { recursive: true });
      checkWritable(dirname(path));
    } catch (error) {
      throw refuse(reasonOf(error));
    }
  }
}

function isOwn(kind: FileKind, path: string): boolean {
  const { start, endings }: { start: RegExp; endings: string[] } = OWN[kind];
  if (endings.includes(extname(path).toLowerCase())) return true;
  using file = Deno.openSync(path);
  const head = new Uint8Array(1024);
  file.readSync(head);
  return start.test(new TextDecoder().decode(head));
}
