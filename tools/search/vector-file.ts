import { createHash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { dot, type EmbeddingModel } from "../../wires/client/embeddings.ts";
import type { VectorCache } from "./meaning.ts";

const FORMAT = 1;
const PROBE = "Which model is this?";
const SAME_VECTOR = 0.999;

/** Keeps a model's vectors from one command to the next. A server may load another model under the same name, so one text is embedded anew to tell. */
export async function openVectorFile(folder: string, model: EmbeddingModel): Promise<VectorCache> {
  const [probe] = await model.embed([PROBE]);
  const id = createHash("sha256").update(JSON.stringify([FORMAT, model.url, await model.name()])).digest(
    "hex",
  );
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const database = new DatabaseSync(join(folder, `embeddings-${id.slice(0, 16)}.sqlite`));
  database.exec(`PRAGMA busy_timeout = 5000; PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS vectors (text TEXT PRIMARY KEY, vector BLOB)`);
  const select = database.prepare("SELECT vector FROM vectors WHERE text = ?");
  const insert = database.prepare("INSERT OR REPLACE INTO vectors VALUES (?, ?)");
  const cache: VectorCache = {
    get(text): Float32Array | undefined {
      const bytes = select.get(text)?.vector as Uint8Array | undefined;
      return bytes && new Float32Array(bytes.slice().buffer);
    },
    set: (text, vector) => insert.run(text, new Uint8Array(vector.buffer)),
    clear: () => database.exec("DELETE FROM vectors"),
  };
  const kept = cache.get(PROBE);
  if (kept?.length !== probe!.length || dot(kept, probe!) < SAME_VECTOR) {
    cache.clear();
    cache.set(PROBE, probe!);
  }
  return cache;
}
