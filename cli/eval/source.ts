import { basename, dirname } from "node:path";
import { parseJsonOrYaml, readTextFile } from "../../base/data-file.ts";
import { UserError } from "../../base/errors.ts";
import { readBfcl } from "../../experiments/bfcl/read.ts";
import { bfclExperiment } from "../../experiments/eval/bfcl.ts";
import { builtInSuite } from "../../experiments/eval/built-in.ts";
import { loadCatalogs } from "../../experiments/eval/catalog/load.ts";
import { crossSuite } from "../../experiments/eval/cross.ts";
import type { Contestant, Experiment } from "../../experiments/eval/experiment.ts";
import { checkSuite, type Suite } from "../../experiments/eval/suite.ts";
import { warn } from "../target.ts";
import { openEmbeddings, type SuiteEmbeddingsFlags } from "./embeddings.ts";
import { SERVERS } from "./servers.ts";

/** What is to be run, before its models are known. */
export interface Source {
  suite?: Suite;
  /** The files that were read. */
  inputs: string[];
  experiment(models: Contestant[]): Experiment;
}

type SourceFlags = SuiteEmbeddingsFlags & { answers?: string; seed?: string };

/** No suite has both keys, and every case of BFCL does. */
const BFCL_KEYS = [/"question"\s*:\s*["[]/, /"function"\s*:\s*[[{]/];

/** A suite, a BFCL question file, or without a file the built-in suite. */
export async function readSource(
  file: string | undefined,
  flags: SourceFlags,
): Promise<Source> {
  const { answers } = flags;
  if (file === undefined) {
    if (answers !== undefined) {
      throw new UserError("--answers needs BFCL's question file: eval run FILE --answers FILE.");
    }
    return await suiteSource(checkSuite(builtInSuite()), flags);
  }
  const text = answers === undefined ? await readTextFile(file) : "";
  const isBfcl = BFCL_KEYS.every((key) => key.test(text)) &&
    !/^\s*"?cases"?\s*:|"cases"\s*:\s*\[\s*\{/m.test(text);
  if (answers === undefined && !isBfcl) {
    return await suiteSource(checkSuite(await parseJsonOrYaml(text, file)), flags, file);
  }
  if (/\.ya?ml$/i.test(file)) {
    throw new UserError(`--answers is for BFCL's question files, and ${file} is a suite. Leave it out.`);
  }
  if (flags.embeddings ?? flags.embeddingsModel) {
    throw new UserError("--embeddings is for a suite. BFCL's cases have their own tools.");
  }
  const cases = await readBfcl(file, answers);
  return {
    inputs: answers === undefined ? [file] : [file, answers],
    experiment: ([model]) => bfclExperiment(cases, model!, basename(file)),
  };
}

async function suiteSource(suite: Suite, flags: SourceFlags, file?: string): Promise<Source> {
  suite.seed = flags.seed ?? suite.seed;
  const catalogs = await loadCatalogs(suite, { folder: dirname(file ?? "."), warn, servers: SERVERS });
  const embeddings = await openEmbeddings(suite, catalogs, flags);
  return {
    suite,
    inputs: file === undefined ? [] : [file, ...catalogs.flatMap(({ inputs }) => inputs)],
    experiment: (models) =>
      crossSuite(suite, catalogs, models, suite.name ?? basename(file ?? ""), embeddings),
  };
}
