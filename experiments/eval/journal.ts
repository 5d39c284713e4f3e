import { reasonOf, UserError } from "../../base/errors.ts";
import { asObject, tryParse } from "../../base/json.ts";
import { LineSplitter } from "../../base/lines.ts";
import { type Trial, trialKey, trialSchema } from "../results/trial.ts";

export const MAX_ROW_BYTES = 128 * 2 ** 20;
const ROW_START = '{"v":1,"event":"trial"';
const NEWLINE = 0x0a;

/** The finished trials of a run, each on disk before it counts as done. */
export class Journal implements Disposable {
  /** By `trialKey`. Of several rows of one trial, the last counts. */
  readonly trials = new Map<string, Trial>();

  /**
   * Makes the file, or reads what an earlier run with this fingerprint left in it. Any other file stays as it is.
   * Undefined while another run has it open.
   */
  static open(path: string, run: string): Journal | undefined {
    let file: Deno.FsFile;
    try {
      file = Deno.openSync(path, { read: true, write: true, create: true });
    } catch (error) {
      throw new UserError(
        `Cannot keep the run in ${path}: ${reasonOf(error)}. Give another file with --resume.`,
      );
    }
    // Older releases of Deno can only wait for a lock.
    if (file.tryLockSync?.(true) === false) return void file.close();
    const journal = new Journal(path, run, file);
    try {
      journal.#load({ repair: true });
      return journal;
    } catch (error) {
      file.close();
      throw error;
    }
  }

  /** The trials that `open` would find. No file is made or changed. */
  static peek(path: string, run: string): Map<string, Trial> {
    let file: Deno.FsFile;
    try {
      file = Deno.openSync(path);
    } catch (error) {
      if (error instanceof Deno.errors.NotFound) return new Map();
      throw new UserError(`Cannot read ${path}: ${reasonOf(error)}. Give another file with --resume.`);
    }
    using journal = new Journal(path, run, file);
    journal.#load({ repair: false });
    return journal.trials;
  }

  private constructor(
    readonly path: string,
    private readonly run: string,
    private readonly file: Deno.FsFile,
  ) {}

  add(trial: Trial): void {
    const row = { ...trial, run: this.run };
    this.#write(`${JSON.stringify(row)}\n`);
    this.trials.set(trialKey(row), row);
  }

  [Symbol.dispose](): void {
    this.file.close();
  }

  #load({ repair }: { repair: boolean }): void {
    const { file } = this;
    if (!file.statSync().isFile) throw this.#refusal(1, "it is not a regular file");
    const splitter = new LineSplitter(MAX_ROW_BYTES);
    let [count, size, whole] = [0, 0, 0];
    for (let chunk; (chunk = this.#read());) {
      for (const line of splitter.push(chunk)) this.#take(line, ++count);
      if (chunk.includes(NEWLINE)) whole = size + chunk.lastIndexOf(NEWLINE) + 1;
      size += chunk.length;
    }
    const [last] = splitter.flush();
    if (last === undefined) return;
    if (tryParse(last) === undefined && ROW_START.startsWith(last.slice(0, ROW_START.length))) {
      // The process was killed in the middle of this row.
      if (!repair) return;
      file.truncateSync(whole);
      file.seekSync(whole, Deno.SeekMode.Start);
    } else {
      this.#take(last, ++count);
      if (repair) this.#write("\n");
    }
  }

  #read(): Uint8Array | undefined {
    const buffer = new Uint8Array(2 ** 16);
    const count = this.file.readSync(buffer);
    return count === null ? undefined : buffer.subarray(0, count);
  }

  #take(line: string | null, number: number): void {
    if (line?.trim() === "") return;
    const value = tryParse(line ?? "");
    const { data: trial } = trialSchema.safeParse(value);
    if (!trial) throw this.#refusal(number, "this line is not a trial of eval run");
    if (asObject(value).run !== this.run) {
      throw this.#refusal(
        number,
        "it is from a different suite, or from other models, tools or seed",
      );
    }
    this.trials.set(trialKey(trial), trial);
  }

  #write(text: string): void {
    const bytes = new TextEncoder().encode(text);
    try {
      for (let written = 0; written < bytes.length;) written += this.file.writeSync(bytes.subarray(written));
    } catch (error) {
      throw new UserError(`Cannot write ${this.path}: ${reasonOf(error)}. The trials so far are in it.`);
    }
  }

  #refusal(line: number, problem: string): UserError {
    return new UserError(`Cannot resume ${this.path}:${line}: ${problem}. Give another file with --resume.`);
  }
}
