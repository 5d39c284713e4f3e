import { seededRandom } from "../../base/random.ts";
import sample from "../../fixtures/inventory.json" with { type: "json" };
import { createHandler, type LabHandler } from "../../mod.ts";
import { handshake, post } from "./catalog.ts";
import { median, quantile, type Section } from "./report.ts";

const SIZES = [250, 10_000];
const SEARCHES = 500;
const TEAMS = 40;
/** Each has words that thousands of the tools share, which is what makes a search slow. */
const QUERIES: [verb: string, query: (family: string) => string][] = [
  ["list", (family) => `list all ${family} with this status, a page at a time`],
  ["count", (family) => `count the number of ${family}`],
  ["search", (family) => `search the ${family} and find those that mention a keyword`],
  ["summarize", (family) => `summarize a field of the ${family}: I want the sum and the average value`],
];

/** Whole `catalog_search` requests, in one process and without a socket. */
export async function search(scratch: string): Promise<Section> {
  const table = [];
  for (const size of SIZES) {
    const families = Array.from({ length: TEAMS }).flatMap((_, team) =>
      Object.entries(sample.families).map(([name, family]) =>
        [`team${team}_${name}`, { ...family, singular: `team${team}_${family.singular}` }] as const
      )
    ).slice(0, size / 5);
    const inventory = `${scratch}/inventory-${size}.json`;
    await Deno.writeTextFile(inventory, JSON.stringify({ families: Object.fromEntries(families) }));
    await using lab = await createHandler({ inventory, search: true });
    const [first, ...rest] = await searchMs(lab, families.map(([name]) => name));
    table.push({
      "tools": size,
      "first search, with indexing, ms": Math.round(first!),
      "median ms": Number(median(rest).toFixed(2)),
      "p95 ms": Number(quantile(rest, 0.95).toFixed(2)),
    });
  }
  return { table, targets: [["95% of searches of 10,000 tools take under 10 ms", table[1]!["p95 ms"] < 10]] };
}

async function searchMs(lab: LabHandler, families: string[]): Promise<number[]> {
  const session = await handshake(lab);
  const random = seededRandom("search");
  const times: number[] = [];
  for (let round = 0; round <= SEARCHES; round++) {
    const family = families[Math.floor(random.next() * families.length)]!;
    const [verb, queryFor] = QUERIES[round % QUERIES.length]!;
    const query = queryFor(family.replaceAll("_", " "));
    const params = { name: "catalog_search", arguments: { query, max_chars: 5000 } };
    const start = performance.now();
    const reply = await (await post(lab, "tools/call", params, session)).json();
    times.push(performance.now() - start);
    const found: { name: string }[] = reply.result?.structuredContent?.tools ?? [];
    if (!found.some(({ name }) => name === `${verb}_${family}`)) {
      throw new Error(`Wrong answer to "${query}": ${found.map(({ name }) => name)}`);
    }
  }
  return times;
}
