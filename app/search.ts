import { SearchFront } from "../tools/search/front.ts";
import type { LabSettings } from "./settings.ts";

/** The model client is loaded only for `--embeddings`. */
export async function searchFront(
  settings: LabSettings,
  print: (line: string) => void,
): Promise<SearchFront> {
  const { searchOnly: only, embeddings: url, embeddingsModel: name, embeddingsKey: apiKey } = settings;
  if (url === undefined) return new SearchFront({ only });
  const { EmbeddingModel } = await import("../wires/client/embeddings.ts");
  const { Meaning } = await import("../tools/search/meaning.ts");
  let told: string | undefined;
  return new SearchFront({
    only,
    meaning: new Meaning(new EmbeddingModel({ url, name, apiKey })),
    warn(failure): void {
      if (failure !== told) print(`Warning: ${failure}`);
      told = failure;
    },
  });
}
