// deno task bench [SECTION…]. It exits 1 where a target is missed. docs/performance.md gives the method.
import { cpus } from "node:os";
import { reasonOf } from "../../base/errors.ts";
import { calls } from "./calls.ts";
import { catalog } from "./catalog.ts";
import { long } from "./long.ts";
import { sessions, soak } from "./memory.ts";
import { reading } from "./reading.ts";
import { printSection, type Section } from "./report.ts";
import { rules } from "./rules.ts";
import { search } from "./search.ts";
import { PEERS } from "./servers.ts";
import { coldStart } from "./start.ts";
import { stdioStart } from "./stdio-start.ts";
import { tapLatency, tapMemory } from "./tap.ts";
import { traces } from "./traces.ts";
import { why } from "./why.ts";

const SECTIONS: Record<string, (scratch: string) => Promise<Section>> = {
  calls,
  start: coldStart,
  "stdio-start": stdioStart,
  sessions,
  soak,
  "tap": tapLatency,
  "tap-memory": tapMemory,
  reading,
  why,
  long,
  rules,
  catalog,
  search,
  traces,
};

const chosen = Deno.args.length > 0 ? Deno.args : Object.keys(SECTIONS);
const scratch = await Deno.makeTempDir();
try {
  const unknown = chosen.find((name) => !Object.hasOwn(SECTIONS, name));
  if (unknown) {
    throw new Error(`There is no section "${unknown}". There are: ${Object.keys(SECTIONS).join(", ")}.`);
  }
  const install = new Deno.Command(Deno.execPath(), { args: ["install", "--frozen", "--quiet"], cwd: PEERS });
  if (!(await install.spawn().status).success) throw new Error("The peers could not be installed.");
  console.log(`Deno ${Deno.version.deno}, ${Deno.build.target}, ${cpus().length} × ${cpus()[0]?.model}`);
  for (const name of chosen) {
    const began = performance.now();
    const section = await SECTIONS[name]!(scratch);
    printSection(`${name} (${Math.round((performance.now() - began) / 1000)} s)`, section);
    if (section.targets.some(([, met]) => !met)) Deno.exitCode = 1;
  }
} catch (error) {
  console.error(`The benchmark failed: ${reasonOf(error)}`);
  Deno.exitCode = 2;
} finally {
  await Deno.remove(scratch, { recursive: true });
}
