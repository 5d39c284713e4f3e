import type { Stats } from "node:fs";
import { dirname, extname } from "node:path";
import { reasonOf, UserError } from "../../../base/errors.ts";
import { sameFile, statOf } from "../../../base/file-identity.ts";
import { mintId } from "../../../base/ids.ts";
import type { JsonObject } from "../../../base/json.ts";
import { type MockFormat, renderMock } from "./render.ts";

const FORMATS: Record<string, MockFormat> = {
  ".yaml": "yaml",
  ".yml": "yaml",
  ".json": "json",
  ".jsonc": "json",
};

type IfExists = "refuse" | "replace" | "number";

/** The file that a recording is saved to. It is whole at every moment, and nobody else's text is replaced unasked. */
export class OutFile {
  readonly #format: MockFormat;
  /** How the file looked when it was last seen or written. */
  #stamp?: string;

  constructor(public path: string, ifExists: IfExists, private readonly warn: (message: string) => void) {
    const format = FORMATS[extname(path).toLowerCase()];
    if (!format) throw this.#error("its name must end in .yaml or .json, which picks the format");
    this.#format = format;
    const info = statOf(path);
    if (info && !info.isFile()) throw this.#error("it is not a plain file");
    if (info?.size && ifExists === "refuse") {
      throw this.#error("it exists. Choose another name, or replace it with --force");
    }
    if (!statOf(dirname(path))?.isDirectory()) throw this.#error(`there is no folder ${dirname(path)}`);
    if (info?.size && ifExists === "number") this.#moveOn("exists");
    else this.#stamp = stampOf(info);
  }

  /** Not even `--force` gives up a trace for its recording. */
  refuseToReplace(trace: string): void {
    if (sameFile(trace, this.path)) throw this.#error("it is also the trace. Choose another name");
  }

  save(document: JsonObject): void {
    this.#avoidEdits();
    const old = statOf(this.path);
    const target = old ? Deno.realPathSync(this.path) : this.path;
    const draft = `${target}.${mintId("")}.tmp`;
    try {
      Deno.writeTextFileSync(draft, renderMock(document, this.#format), { createNew: true, mode: old?.mode });
      Deno.renameSync(draft, target);
    } catch (error) {
      if (statOf(draft)) Deno.removeSync(draft);
      throw this.#error(reasonOf(error));
    }
    this.#stamp = stampOf(statOf(this.path));
  }

  #avoidEdits(): void {
    const stamp = stampOf(statOf(this.path));
    if (stamp !== undefined && stamp !== this.#stamp) this.#moveOn("was changed while recording");
  }

  /** Takes the next free name: `mock.2.yaml`, `mock.3.yaml`… */
  #moveOn(because: string): void {
    const kept = this.path;
    const extension = extname(kept);
    for (let n = 2; statOf(this.path); n++) {
      this.path = `${kept.slice(0, -extension.length)}.${n}${extension}`;
    }
    this.warn(
      `${kept} ${because}, and stays as it is. The recording goes on in ${this.path}.`,
    );
  }

  #error(why: string): UserError {
    return new UserError(`Cannot write ${this.path}: ${why}.`);
  }
}

function stampOf(info: Stats | undefined): string | undefined {
  return info && `${info.ino} ${info.size} ${info.mtimeMs}`;
}
