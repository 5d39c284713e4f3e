import { Buffer } from "node:buffer";
import { dirname } from "node:path";
import { borrowedConcat } from "../base/borrowed-concat.ts";
import { reasonOf, UserError } from "../base/errors.ts";
import { Compactor } from "./compactor.ts";
import type { Row } from "./row.ts";

export interface LogOptions {
  /** Writes what long rows repeat only once in each file. */
  compact?: boolean;
  /** The size at which the file is rotated. No limit where absent. A single row that is larger gets a file to itself. */
  maxBytes?: number;
  /** How many full files stay, as `FILE.1` (the newest) to `FILE.n`. */
  keep: number;
}

/** How often, at most, the path is checked for still leading to the open file. */
const CHECK_EVERY_MS = 100;
const LINE_END = Buffer.from("\n");
const ANCHOR_BYTES = 64;
/** A file of another name may be given to `--log` by a slip, so it has to begin with a row. */
const LOG_NAME = /\.(jsonl|ndjson|log)$/i;
/** The lab's own rows, and the Python lab's. */
const FIRST_ROW = /^\s*\{(?:"v":|.*"at": ?"\d{4}-)/;

/** An append-only JSON Lines file. Writes are synchronous, so a row is with the system before its reply is sent. */
export class LogFile {
  #file?: Deno.FsFile;
  #size = 0;
  /** The file ends in the middle of a line, after a crash or a failed write. */
  #torn = false;
  #lost = 0;
  #checkedAt = -Infinity;
  #checkTimer?: ReturnType<typeof setTimeout>;
  readonly #compactor?: Compactor;
  /** The end of the first line of the compactor's series, and where it stands in the file. */
  #anchor?: { bytes: Buffer; offset: number };
  readonly #scratch = Buffer.alloc(64 * 1024);

  constructor(
    readonly path: string,
    private readonly options: LogOptions,
    private readonly warn: (text: string) => void,
  ) {
    if (options.compact) this.#compactor = new Compactor();
    try {
      this.#open();
      if (this.#holdsDocument()) throw new Error("it holds something other than a trace");
    } catch (error) {
      this.#release();
      throw new UserError(
        `Cannot write the log ${path}: ${reasonOf(error)}. Choose another file with --log.`,
      );
    }
  }

  /** Never throws: a log that fails is warned of once, and tried again with each row. */
  append(line: string, row?: Row, encoded?: () => Uint8Array[]): void {
    try {
      if (performance.now() - this.#checkedAt >= CHECK_EVERY_MS) this.#checkPath();
      else this.#checkSoon();
      if (!this.#file) this.#open();
      const compactor = row && Compactor.takes(line, row) ? this.#compactor : undefined;
      if (compactor && !this.#holdsAnchor()) this.#restart();
      let compact = compactor?.encode(line, row!);
      let bytes = this.#encode(compact ?? encoded?.() ?? line);
      if (
        this.#size > 0 && this.#size + bytes.length > (this.options.maxBytes ?? Infinity) && this.#rotate()
      ) {
        bytes = this.#encode((compact = compactor?.encode(line, row!)) ?? line);
      }
      for (let written = 0; written < bytes.length;) {
        written += this.#file!.writeSync(bytes.subarray(written));
      }
      if (compact && compactor!.beganSeries) this.#setAnchor(bytes);
      this.#size += bytes.length;
      this.#torn = false;
      if (this.#lost > 0) this.warn(`The log ${this.path} can be written again. Rows lost: ${this.#lost}.`);
      this.#lost = 0;
    } catch (error) {
      if (this.#lost++ === 0) {
        this.warn(`Cannot write the log ${this.path}: ${reasonOf(error)}. Still serving.`);
      }
      this.#release();
    }
  }

  close(): void {
    if (this.#checkTimer !== undefined) this.#checkPath();
    this.#release();
  }

  #release(): void {
    this.#file?.close();
    this.#file = undefined;
    this.#restart();
  }

  #restart(): void {
    this.#compactor?.restart();
    this.#anchor = undefined;
  }

  /** It holds the line's checksum. A pipe has no places, and nobody can take back what went into it. */
  #setAnchor(line: Uint8Array): void {
    if (!this.#file!.statSync().isFile) return;
    const bytes = Buffer.from(line.subarray(-ANCHOR_BYTES));
    this.#anchor = { bytes, offset: this.#file!.seekSync(0, Deno.SeekMode.Current) - bytes.length };
  }

  /** False once the file was truncated. Its size would not tell, since other writers may have filled it again. */
  #holdsAnchor(): boolean {
    if (!this.#anchor) return true;
    const { bytes, offset } = this.#anchor;
    const found = new Uint8Array(bytes.length);
    this.#file!.seekSync(offset, Deno.SeekMode.Start);
    this.#file!.readSync(found);
    return bytes.equals(found);
  }

  /** So that the last rows of a burst do not go astray unnoticed. */
  #checkSoon(): void {
    if (this.#checkTimer !== undefined) return;
    this.#checkTimer = setTimeout(() => this.#checkPath(), CHECK_EVERY_MS);
    Deno.unrefTimer(this.#checkTimer);
  }

  /** Lets go of a file that was deleted or renamed. The next row opens the path anew. */
  #checkPath(): void {
    const unchecked = this.#checkTimer !== undefined;
    clearTimeout(this.#checkTimer);
    this.#checkTimer = undefined;
    this.#checkedAt = performance.now();
    if (!this.#file || leadsTo(this.path, this.#file)) return;
    this.#release();
    const strays = unchecked ? ` Rows of the last ${CHECK_EVERY_MS} ms may have gone to the old one.` : "";
    this.warn(
      `The log ${this.path} was deleted or renamed. Further rows go to a new file of that name.${strays}`,
    );
  }

  #holdsDocument(): boolean {
    if (this.#size === 0 || LOG_NAME.test(this.path)) return false;
    this.#file!.seekSync(0, Deno.SeekMode.Start);
    const size = this.#file!.readSync(this.#scratch) ?? 0;
    return !FIRST_ROW.test(this.#scratch.toString("utf8", 0, size));
  }

  /** With its line end. Adding that to the text would copy a long line once more. */
  #encode(line: string | Uint8Array[]): Uint8Array {
    const start = Number(this.#torn);
    if (typeof line !== "string") return borrowedConcat([LINE_END.subarray(0, start), ...line, LINE_END]);
    const fits = line.length * 3 + 2 <= this.#scratch.length;
    const bytes = fits ? this.#scratch : Buffer.allocUnsafe(Buffer.byteLength(line) + 2);
    bytes[0] = 0x0a;
    const end = start + bytes.write(line, start);
    bytes[end] = 0x0a;
    return bytes.subarray(0, end + 1);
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

  #rotate(): boolean {
    // A device or a pipe has no size to cap, and must not be renamed.
    if (!this.#file!.statSync().isFile) return false;
    this.#release();
    for (let n = this.options.keep; n > 0; n--) {
      try {
        Deno.renameSync(n === 1 ? this.path : `${this.path}.${n - 1}`, `${this.path}.${n}`);
      } catch (error) {
        if (!(error instanceof Deno.errors.NotFound)) throw error;
      }
    }
    if (this.options.keep === 0) Deno.removeSync(this.path);
    this.#open();
    return true;
  }
}

function leadsTo(path: string, file: Deno.FsFile): boolean {
  try {
    const [named, open] = [Deno.statSync(path), file.statSync()];
    return named.ino === open.ino && named.dev === open.dev;
  } catch (error) {
    // A path that cannot be looked at now could not be opened either, so the open file is the better bet.
    return !(error instanceof Deno.errors.NotFound);
  }
}
