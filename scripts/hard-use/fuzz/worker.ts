// Runs cases in a process of its own, so that a crash or an endless loop is seen from outside.
import { cpSync } from "node:fs";
import { format } from "node:util";
import { seededRandom } from "../../../base/random.ts";
import { crashIn } from "../signs.ts";
import { Case } from "./target.ts";
import { PLANTED, TARGETS } from "./targets.ts";

export interface Plan {
  seed: string;
  rounds: number;
  /** All by default. */
  targets?: string[];
  /** The files of the running case go in `case/` here, and those of a failed one stay beside it. */
  folder: string;
}

export type Progress =
  | { begins: string; target: string }
  | { refused: boolean; failure?: string }
  | { done: true };

const plan: Plan = JSON.parse(Deno.args[0]!);
const write = Deno.stdout.writeSync.bind(Deno.stdout);
const tell = (progress: Progress): number => write(new TextEncoder().encode(`${JSON.stringify(progress)}\n`));

let printed = "";
console.log = console.error = console.warn = (...parts) => void (printed += `${format(...parts)}\n`);
Deno.stdout.writeSync = (bytes) => (printed += new TextDecoder().decode(bytes), bytes.length);

Deno.env.set("XDG_CACHE_HOME", `${plan.folder}/cache`);
const folder = `${plan.folder}/case`;
for (const name of plan.targets ?? TARGETS.keys()) {
  const [target, weight] = TARGETS.get(name) ?? [PLANTED[name]!, 1];
  Deno.mkdirSync(folder, { recursive: true });
  for (let n = 0; n < plan.rounds * weight; n++) {
    const id = `${name}-${plan.seed}-${n}`;
    tell({ begins: id, target: name });
    const given = new Case(seededRandom(id), folder);
    let failure: string | undefined;
    try {
      await target(given);
      failure = crashIn(printed);
    } catch (error) {
      failure = (error instanceof Error ? error.stack! : String(error)).slice(0, 900);
    }
    printed = "";
    if (failure) cpSync(folder, `${plan.folder}/${id}`, { recursive: true });
    tell({ refused: given.refused, failure });
  }
  Deno.removeSync(folder, { recursive: true });
}
tell({ done: true });
Deno.exit();
