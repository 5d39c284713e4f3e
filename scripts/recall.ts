// deno run -A scripts/recall.ts TOOLS.json QUERIES.csv, in MetaTool's formats: {name: description}, and Query,Tool.
import { readTextFile } from "../base/data-file.ts";
import { ToolIndex } from "../tools/search/rank.ts";

const ROW = /^("(?:[^"]|"")*"|[^,\r\n]*),([^,\r\n]+)\r?$/gm;

if (Deno.args.length !== 2) {
  console.error("Give MetaTool's plugin_des.json, and a CSV file of Query,Tool.");
  Deno.exit(2);
}
const [tools, queries] = await Promise.all(Deno.args.map((path) => readTextFile(path))).catch(
  (error) => {
    console.error(error.message);
    Deno.exit(2);
  },
);
const catalog = Object.entries(JSON.parse(tools!)).map(([name, description]) => ({ name, description }));
const index = new ToolIndex(catalog);
const ranks = [...queries!.matchAll(ROW)].slice(1)
  .map(([, query, wanted]) => index.search(query!, 5).findIndex(({ tool }) => tool.name === wanted));
console.log(`${catalog.length} tools, ${ranks.length} queries`);
for (const k of [1, 5]) {
  const found = ranks.filter((rank) => rank !== -1 && rank < k).length;
  console.log(`recall@${k}: ${(100 * found / ranks.length).toFixed(1)}%`);
}
