import { join } from "node:path";
import { readDataFile, readTextFile, whyUnreadable } from "../../base/data-file.ts";
import { UserError } from "../../base/errors.ts";
import { asObject } from "../../base/json.ts";
import { trialKey } from "../results/trial.ts";
import { readFixture } from "./fixture.ts";
import { type FixtureTrial, judgeFixture } from "./judge.ts";

/**
 * Judges fixtures of the Python lab, with no model and no socket. A folder stands for its `*.json`, by name.
 * Fixtures with one id and model count as repeats of one case.
 */
export async function* replayFixtures(paths: readonly string[]): AsyncGenerator<FixtureTrial> {
  const repeats = new Map<string, number>();
  for (const file of new Set((await Promise.all(paths.map(filesAt))).flat())) {
    const trial = await judgeFixture(await readFixture(file));
    const repeat = repeats.get(trialKey(trial)) ?? 0;
    repeats.set(trialKey(trial), repeat + 1);
    yield { ...trial, repeat };
  }
}

/** Tells a fixture, or a folder, from a file of rows. */
export async function holdsFixtures(path: string): Promise<boolean> {
  const info = await Deno.stat(path).catch(() => undefined);
  // A pipe can be read only once.
  if (!info?.isFile || /\.(jsonl|ndjson|har)$/i.test(path)) return info?.isDirectory ?? false;
  return await readDataFile(path).then(
    ({ value }) => "openai" in asObject(value),
    // A fixture with a syntax error should be refused as that.
    async () => /^\s*"openai"\s*:\s*\{/m.test(await readTextFile(path).catch(() => "")),
  );
}

async function filesAt(path: string): Promise<string[]> {
  let names: string[];
  try {
    if (!(await Deno.stat(path)).isDirectory) return [path];
    names = (await Array.fromAsync(Deno.readDir(path))).filter((entry) => !entry.isDirectory)
      .map(({ name }) => name).filter((name) => /^[^.].*\.jsonc?$/i.test(name));
  } catch (error) {
    throw new UserError(`Cannot load ${path}: ${whyUnreadable(error)}.`);
  }
  if (names.length === 0) throw new UserError(`Cannot load ${path}: the folder holds no *.json fixture.`);
  return names.sort().map((name) => join(path, name));
}
