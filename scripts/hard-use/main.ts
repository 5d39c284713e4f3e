// deno task hard-use [SECTION…]. It exits 1 where a check fails. docs/reliability.md gives the method.
import { cpus } from "node:os";
import { reasonOf } from "../../base/errors.ts";
import { printSection, type Section } from "../bench/report.ts";
import { crowd } from "./crowd.ts";
import { disk } from "./disk.ts";
import { fuzz } from "./fuzz/section.ts";
import { kill } from "./kill.ts";
import { limits } from "./limits.ts";
import { proxy } from "./proxy.ts";
import { secrets } from "./secrets/run.ts";
import { sizes } from "./sizes.ts";
import { stalls } from "./stalls.ts";

const SECTIONS: Record<string, (scratch: string) => Promise<Section>> = {
  crowd,
  stalls,
  proxy,
  kill,
  disk,
  sizes,
  limits,
  fuzz,
  secrets,
};

const chosen = Deno.args.length > 0 ? Deno.args : Object.keys(SECTIONS);
const unknown = chosen.find((name) => !Object.hasOwn(SECTIONS, name));
if (unknown || Deno.build.os !== "linux") {
  console.error(
    unknown
      ? `There is no section "${unknown}". There are: ${Object.keys(SECTIONS).join(", ")}.`
      : "These checks need Linux, for prlimit and /proc.",
  );
  Deno.exit(2);
}
console.log(`Deno ${Deno.version.deno}, ${Deno.build.target}, ${cpus().length} × ${cpus()[0]?.model}`);
const home = Deno.cwd();
for (const name of chosen) {
  const scratch = await Deno.makeTempDir();
  // Commands may write in their working folder.
  Deno.chdir(scratch);
  const began = performance.now();
  const section = await SECTIONS[name]!(scratch).catch((error): Section => (
    { table: [], targets: [[`the section runs to its end: ${reasonOf(error)}`, false]] }
  ));
  printSection(`${name} (${Math.round((performance.now() - began) / 1000)} s)`, section);
  if (section.targets.some(([, met]) => !met)) Deno.exitCode = 1;
  Deno.chdir(home);
  await Deno.remove(scratch, { recursive: true });
}
// A section that failed may have left sockets open.
Deno.exit();
