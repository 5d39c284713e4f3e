import type { Section } from "../../bench/report.ts";
import { pooled } from "../pooled.ts";
import { failuresOf, runFuzzer } from "./run.ts";
import { PLANTED, TARGETS } from "./targets.ts";

const ROUNDS = 100;

/** `FUZZ_SEED` draws other cases. The files of a failed case are kept. */
export async function fuzz(): Promise<Section> {
  const seed = Deno.env.get("FUZZ_SEED") ?? "1";
  const root = await Deno.makeTempDir({ prefix: "fuzz-" });
  async function run(target: string, rounds: number, hangMs?: number): ReturnType<typeof runFuzzer> {
    const folder = `${root}/${target}`;
    await Deno.mkdir(folder);
    return await runFuzzer({ seed, rounds, targets: [target], folder }, hangMs);
  }
  const planted = await pooled(
    Object.keys(PLANTED),
    (name) => run(name, 5, name.endsWith("hang") ? 500 : undefined),
  );
  const tallies = new Map(
    (await pooled([...TARGETS.keys()], (name) => run(name, ROUNDS))).flatMap((one) => [...one]),
  );
  const failures = failuresOf(tallies);
  if (failures.length === 0) await Deno.remove(root, { recursive: true });
  const all = [...tallies.values()];
  const total = all.reduce((sum, { cases }) => sum + cases, 0);
  return {
    table: Array.from(tallies, ([target, { cases, refused, slowestMs, failures }]) => (
      { target, cases, refused, "slowest ms": slowestMs, "failures": failures.length }
    )),
    targets: [
      [`no crash, hang, stack trace or 500 in ${total} cases of the seed ${seed}`, failures.length === 0],
      ...failures.slice(0, 20).map((failure): [string, boolean] => [`in ${root}: ${failure}`, false]),
      [
        "each target has cases that get past its first checks",
        all.every(({ cases, refused }) => refused < cases),
      ],
      [
        "a planted throw, 500, stack trace, exit and endless loop are each caught",
        planted.every((one) => failuresOf(one).length > 0),
      ],
    ],
  };
}
