import type { Command } from "commander";
import { reasonOf, UserError } from "../../base/errors.ts";
import { Meaning } from "../../tools/search/meaning.ts";
import { byWordsAlone } from "../../tools/search/rank.ts";
import { EmbeddingModel } from "../../wires/client/embeddings.ts";
import { readKey } from "../model-flags.ts";
import { warn } from "../target.ts";
import { userFolder } from "../user-folder.ts";

export interface EmbeddingsFlags {
  embeddings?: string;
  embeddingsModel?: string;
}

export function addEmbeddingsFlags(command: Command): Command {
  return command.option("--embeddings <url>", "search by meaning too, with this OpenAI-compatible endpoint")
    .option("--embeddings-model <name>", "its model (default: the only one listed)");
}

export function embeddingModel(
  { embeddings: url, embeddingsModel: name }: EmbeddingsFlags,
): EmbeddingModel | undefined {
  if (url !== undefined) return new EmbeddingModel({ url, name, apiKey: readKey(undefined) });
  if (name !== undefined) throw new UserError("--embeddings-model needs --embeddings URL.");
}

/** Undefined, after a warning, where the endpoint fails. */
export async function openMeaning(model: EmbeddingModel): Promise<Meaning | undefined> {
  const folder = userFolder("cache");
  if (!folder) return new Meaning(model);
  try {
    const { openVectorFile } = await import("../../tools/search/vector-file.ts");
    return new Meaning(model, await openVectorFile(folder, model));
  } catch (error) {
    if (error instanceof UserError) return void warn(byWordsAlone(error));
    warn(`Cannot keep embeddings in ${folder}: ${reasonOf(error)}. The next search makes them again.`);
    return new Meaning(model);
  }
}
