import { reasonOf, UserError } from "../../base/errors.ts";

export type Block = [offset: number, length: number];

/** A temporary file for what would not fit in memory. It has no name once open, so a killed process leaves nothing. */
export class Scratch implements Disposable {
  #file?: Deno.FsFile;
  #size = 0;

  append(bytes: Uint8Array): Block {
    try {
      const file = this.#file ??= openUnnamed();
      file.seekSync(this.#size, Deno.SeekMode.Start);
      for (let done = 0; done < bytes.length;) done += file.writeSync(bytes.subarray(done));
    } catch (error) {
      throw temporaryFileError(error);
    }
    this.#size += bytes.length;
    return [this.#size - bytes.length, bytes.length];
  }

  read([offset, length]: Block): Uint8Array<ArrayBuffer> {
    const bytes = new Uint8Array(length);
    this.#file!.seekSync(offset, Deno.SeekMode.Start);
    for (let done = 0; done < length;) {
      const size = this.#file!.readSync(bytes.subarray(done));
      if (size === null) throw new Error("The temporary file has been cut short.");
      done += size;
    }
    return bytes;
  }

  async *chunks(blocks: Block[]): AsyncGenerator<Uint8Array> {
    for (const block of blocks) yield this.read(block);
  }

  [Symbol.dispose](): void {
    this.#file?.close();
  }
}

export function temporaryFileError(error: unknown): UserError {
  return new UserError(
    `Cannot write a temporary file: ${reasonOf(error)}. Set TMPDIR to a folder with room.`,
  );
}

function openUnnamed(): Deno.FsFile {
  const path = Deno.makeTempFileSync({ prefix: "toolcall-lab-" });
  const file = Deno.openSync(path, { read: true, write: true });
  Deno.removeSync(path);
  return file;
}
