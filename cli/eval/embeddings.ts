import { UserError } from "../../base/errors.ts";
import type { SuiteCatalog } from "../../experiments/eval/catalog/load.ts";
import type { Embeddings } from "../../experiments/eval/cross.ts";
import type { Suite } from "../../experiments/eval/suite.ts";
import { Meaning } from "../../tools/search/meaning.ts";
import { byWordsAlone } from "../../tools/search/rank.ts";
import { EmbeddingModel } from "../../wires/client/embeddings.ts";
import { readKey } from "../model-flags.ts";
import { embeddingModel, type EmbeddingsFlags } from "../search/meaning.ts";
import { warn } from "../target.ts";

export type SuiteEmbeddingsFlags = EmbeddingsFlags & { dryRun?: boolean };

/** The tools are embedded before any trial, so that an endpoint that is down sends the whole run by words, and not a part of it. */
export async function openEmbeddings(
  suite: Suite,
  catalogs: SuiteCatalog[],
  flags: SuiteEmbeddingsFlags,
): Promise<Embeddings | undefined> {
  const own = flags.embeddings === undefined ? suite.embeddings : undefined;
  const name = flags.embeddingsModel ?? own?.name;
  const model = own
    ? new EmbeddingModel({ url: own.url, name, apiKey: readKey(own.apiKeyEnv) })
    : embeddingModel(flags);
  if (!model) return undefined;
  if (!suite.search?.includes(true) && !suite.distractors?.includes("similar")) {
    return void warn('The embeddings have no effect without "search: on" or "distractors: similar".');
  }
  const meaning = new Meaning(model);
  try {
    for (const { tools } of flags.dryRun ? [] : catalogs) {
      await meaning.vectors(Array.from(tools.values(), ({ definition }) => definition));
    }
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return void warn(byWordsAlone(error));
  }
  const told = new Set<string>();
  return {
    meaning,
    identity: [model.url, name],
    warn(failure): void {
      if (!told.has(failure)) warn(`For some trials: ${failure}`);
      told.add(failure);
    },
  };
}
