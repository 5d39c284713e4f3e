import { Buffer } from "node:buffer";
import { mkdirSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { reasonOf, UserError } from "./errors.ts";
import { mintId } from "./ids.ts";

const CHUNK_LENGTH = 2 ** 16;

export class WriteError extends UserError {}

/** An earlier file stays whole until the new one is. A device or a pipe is written as it is. */
export async function writeWhole(
  path: string,
  content: Iterable<string> | AsyncIterable<string>,
  { mode }: { mode?: number } = {},
): Promise<void> {
  let draft: string | undefined;
  try {
    const info = statSync(path, { throwIfNoEntry: false });
    const target = info?.isFile() ? Deno.realPathSync(path) : path;
    if (!info) mkdirSync(dirname(path), { recursive: true });
    const name = info && !info.isFile() ? target : `${target}.${mintId("")}.tmp`;
    {
      using file = Deno.openSync(name, { write: true, create: true, mode: mode ?? info?.mode });
      if (name !== target) draft = name;
      await writeParts(file, typeof content === "string" ? [content] : content);
    }
    if (draft) Deno.renameSync(draft, target);
  } catch (error) {
    if (draft) Deno.removeSync(draft);
    throw error instanceof UserError ? error : new WriteError(`Cannot write ${path}: ${reasonOf(error)}.`);
  }
}

/** Not `Deno.writeFile`: given a stream, it reports success on a full disk. */
async function writeParts(file: Deno.FsFile, parts: Iterable<string> | AsyncIterable<string>): Promise<void> {
  let held = "";
  function flush(): void {
    const bytes = Buffer.from(held);
    for (let written = 0; written < bytes.length;) written += file.writeSync(bytes.subarray(written));
    held = "";
  }
  for await (const part of parts) if ((held += part).length >= CHUNK_LENGTH) flush();
  flush();
}

/** Throws unless a file can be made in the folder. It tries, because `access` needs the `sys` permission. */
export function checkWritable(folder: string): void {
  Deno.removeSync(Deno.makeTempFileSync({ dir: folder, suffix: ".tmp" }));
}
