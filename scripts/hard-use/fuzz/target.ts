import { Command, CommanderError } from "commander";
import { format } from "node:util";
import { UserError } from "../../../base/errors.ts";
import type { Random } from "../../../base/random.ts";
import { COMMANDS } from "../../../cli/program.ts";
import { crashIn } from "../signs.ts";
import { mutate } from "./mutate.ts";

/** One case of a target. */
export class Case {
  /** The lab turned the input down, in good order. */
  refused = false;

  constructor(readonly random: Random, readonly folder: string) {}

  /** Writes one of the seeds, changed, where it can be looked at after a failure. Returns the path. */
  file(name: string, seeds: readonly string[]): string {
    return this.write(name, mutate(this.random.pick(seeds), this.random));
  }

  text(seeds: readonly string[]): string {
    const text = mutate(this.random.pick(seeds), this.random);
    this.write("input.txt", text);
    return text;
  }

  write(name: string, text: string): string {
    Deno.writeTextFileSync(`${this.folder}/${name}`, text);
    return `${this.folder}/${name}`;
  }

  /** Runs a command as the command line does, but keeps the stack of what it should not have thrown. */
  async command(name: string, ...args: string[]): Promise<void> {
    const { register } = await COMMANDS[name as keyof typeof COMMANDS][1]();
    const program = new Command().enablePositionalOptions().exitOverride();
    register(program.command(name), () => {});
    await this.mayRefuse(() => program.parseAsync([name, ...args], { from: "user" }));
  }

  async mayRefuse(work: () => unknown): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (error instanceof CommanderError) throw new Error(`The target is out of date: ${error.message}`);
      if (!(error instanceof UserError)) throw error;
      this.refused = true;
      checkOutput(error.message);
    }
  }

  /** The body of a response that has to be no server error. */
  async read(answer: Response | Promise<Response>): Promise<string> {
    const response = await answer;
    const text = await response.text();
    if (response.status >= 500 || text.includes('"error":{"code":-32603')) {
      throw new Error(`HTTP ${response.status}: ${crashIn(text) ?? text.slice(-300)}`);
    }
    if (response.status >= 400) this.refused = true;
    checkOutput(text);
    return text;
  }
}

/** It throws where the lab fails. */
export type Target = (given: Case) => unknown;

export function checkOutput(...parts: unknown[]): void {
  const crash = crashIn(format(...parts));
  if (crash) throw new Error(`The output shows a crash: ${crash}`);
}

export function once<T>(make: () => T): () => T {
  let made: T | undefined;
  return () => made ??= make();
}
