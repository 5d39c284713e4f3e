// deno run -A scripts/recall.ts TOOLS.json QUERIES.csv [EMBEDDINGS_URL], in MetaTool's formats: {name: description}, and Query,Tool.
import { readTextFile } from "../base/data-file.ts";
import { Meaning } from "../tools/search/meaning.ts";
import { ToolIndex } from "../tools/search/rank.ts";
import { EmbeddingModel } from "../wires/client/embeddings.ts";

const ROW = /^("(?:[^"]|"")*"|[^,\r\n]*),([^,\r\n]+)\r?$/gm;

if (Deno.args.length < 2 || Deno.args.length > 3) {
  console.error(
    "Give MetaTool's plugin_des.json, a CSV file of Query,Tool, and optionally a URL for embeddings.",
  );
  Deno.exit(2);
}
const [tools, queries] = await Promise.all(Deno.args.slice(0, 2).map((path) => readTextFile(path))).catch(
  (error) => {
    console.error(error.message);
    Deno.exit(2);
  },
);
const catalog = Object.entries(JSON.parse(tools!)).map(([name, description]) => ({ name, description }));
const index = new ToolIndex(catalog);
const url = Deno.args[2];
const meaning = url === undefined ? undefined : new Meaning(new EmbeddingModel({ url }));
const ranks: number[] = [];
for (const [, query, wanted] of [...queries!.matchAll(ROW)].slice(1)) {
  const { ranked, failure } = await index.blended(query!, 5, meaning);
  if (failure) {
    console.error(failure);
    Deno.exit(2);
  }
  ranks.push(ranked.findIndex(({ tool }) => tool.name === wanted));
}
console.log(`${catalog.length} tools, ${ranks.length} queries`);
for (const k of [1, 5]) {
  const found = ranks.filter((rank) => rank !== -1 && rank < k).length;
  console.log(`recall@${k}: ${(100 * found / ranks.length).toFixed(1)}%`);
}
