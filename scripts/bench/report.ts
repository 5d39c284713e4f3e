export interface Section {
  table: Record<string, string | number>[];
  /** Each target in words, and whether this run met it. */
  targets: [string, boolean][];
}

export function quantile(values: number[], q: number): number {
  return Float64Array.from(values).sort()[Math.floor((values.length - 1) * q)]!;
}

export function median(values: number[]): number {
  return quantile(values, 0.5);
}

export function mib(bytes: number): number {
  return Number((bytes / 2 ** 20).toFixed(1));
}

/** Measures each item once a round, so that a change in the machine's load falls on all alike. */
export async function interleaved<Item, Sample>(
  items: Item[],
  rounds: number,
  measure: (item: Item) => Promise<Sample>,
): Promise<Sample[][]> {
  const samples = items.map((): Sample[] => []);
  for (let round = 1; round <= rounds; round++) {
    for (const [i, item] of items.entries()) samples[i]!.push(await measure(item));
  }
  return samples;
}

export function printSection(name: string, { table, targets }: Section): void {
  const columns = Object.keys(table[0] ?? {});
  const rows = [
    columns,
    columns.map(() => "---"),
    ...table.map((row) => columns.map((column) => String(row[column]))),
  ];
  const widths = columns.map((_, i) => Math.max(...rows.map((row) => row[i]!.length)));
  console.log(`\n## ${name}\n`);
  for (const row of rows) console.log(`| ${row.map((cell, i) => cell.padEnd(widths[i]!)).join(" | ")} |`);
  console.log();
  for (const [target, met] of targets) console.log(`- ${met ? "met" : "MISSED"}: ${target}`);
}
