import { Buffer } from "node:buffer";
import { dirname } from "node:path";
import { reasonOf, UserError } from "../base/errors.ts";

export interface Rotation {
  /** No limit where absent. A single row that is larger gets a file to itself. */
  maxBytes?: number;
  /** How many full files stay, as `FILE.1` (the newest) to `FILE.n`. */
  keep: number;
}

/** An append-only JSON Lines file. Writes are synchronous, so a row is with the system before its reply is sent. */
export class LogFile {
  #file?: Deno.FsFile;
  #size = 0;
  /** The file ends in the middle of a line, after a crash or a failed write. */
  #torn = false;
  #lost = 0;
  readonly #scratch = Buffer.alloc(64 * 1024);

  constructor(
    readonly path: string,
    private readonly rotation: Rotation,
    private readonly warn: (text: string) => void,
  ) {
    try {
      this.#open();
    } catch (error) {
      throw new UserError(
        `Cannot write the log ${path}: ${reasonOf(error)}. Choose another file with --log.`,
      );
    }
  }

  /** Never throws: a log that fails is warned of once, and tried again with each row. */
  append(line: string): void {
    try {
      if (!this.#file) this.#open();
      let bytes = this.#encode(`${line}\n`);
      if (this.#size > 0 && this.#size + bytes.length > (this.rotation.maxBytes ?? Infinity)) this.#rotate();
      if (this.#torn) bytes = this.#encode(`\n${line}\n`);
      for (let written = 0; written < bytes.length;) {
        written += this.#file!.writeSync(bytes.subarray(written));
      }
      this.#size += bytes.length;
      this.#torn = false;
      if (this.#lost > 0) this.warn(`The log ${this.path} can be written again. Rows lost: ${this.#lost}.`);
      this.#lost = 0;
    } catch (error) {
      if (this.#lost++ === 0) {
        this.warn(`Cannot write the log ${this.path}: ${reasonOf(error)}. Still serving.`);
      }
      this.close();
    }
  }

  close(): void {
    this.#file?.close();
    this.#file = undefined;
  }

  #encode(text: string): Uint8Array {
    return text.length * 3 > this.#scratch.length
      ? Buffer.from(text)
      : this.#scratch.subarray(0, this.#scratch.write(text));
  }

  #open(): void {
    Deno.mkdirSync(dirname(this.path), { recursive: true });
    const file = this.#file = Deno.openSync(this.path, {
      append: true,
      create: true,
      read: true,
      mode: 0o600,
    });
    const { isFile, size } = file.statSync();
    this.#size = isFile ? size : 0;
    this.#torn = false;
    if (this.#size === 0) return;
    const last = new Uint8Array(1);
    file.seekSync(-1, Deno.SeekMode.End);
    file.readSync(last);
    this.#torn = last[0] !== 0x0a;
  }

  #rotate(): void {
    // A device or a pipe has no size to cap, and must not be renamed.
    if (!this.#file!.statSync().isFile) return;
    this.close();
    for (let n = this.rotation.keep; n > 0; n--) {
      try {
        Deno.renameSync(n === 1 ? this.path : `${this.path}.${n - 1}`, `${this.path}.${n}`);
      } catch (error) {
        if (!(error instanceof Deno.errors.NotFound)) throw error;
      }
    }
    if (this.rotation.keep === 0) Deno.removeSync(this.path);
    this.#open();
  }
}
