import { mergeCatalogs, type Tool } from "../../../mcp/catalog.ts";
import { mockCatalog } from "../../../mock/server/catalog.ts";
import { loadMock } from "../../../mock/server/load.ts";
import type { Mock } from "../../../mock/server/mock.ts";
import { MemoryState } from "../../../store/memory-state.ts";
import type { ReadSource } from "./sources.ts";
import { notingMadeUp, withoutMisses } from "./stand-ins.ts";

/** All the tools that the catalog of a trial is drawn from. */
export interface Pool {
  /** By the names that the cases use, which a variant's definitions may not have. */
  tools: ReadonlyMap<string, Tool>;
  /** The names of those that are not built in. */
  own: ReadonlySet<string>;
  mock?: Mock;
  /** The files that were read. */
  inputs: string[];
  /** All but the definitions that decides what a call gets. */
  contents: unknown[];
}

/** Puts sources together. Of two tools with one name, a mock file's wins, and then the first. */
export async function poolOf(sources: ReadSource[], warn: (text: string) => void): Promise<Pool> {
  const inventories = sources.filter(({ catalog, file }) => catalog && file);
  const builtIn = mergeCatalogs(
    [...sources.filter(({ file }) => !file), ...inventories].map((one) => one.catalog!),
  );
  const files = sources.flatMap(({ catalog, file }) => catalog ? [] : file!);
  const inputs = sources.flatMap(({ path }) => path ?? []);
  const contents = sources.flatMap(({ file }) => file ? [file.value] : []);
  const own = new Set(inventories.flatMap(({ catalog }) => catalog!.tools.map(nameOf)));
  if (files.length === 0) return { tools: byName(builtIn.tools), own, inputs, contents };

  const { mock, warnings } = await loadMock(files, {
    builtIn: () => builtIn.tools.map((tool) => tool.definition),
  });
  for (const warning of warnings) warn(warning);
  if (mock.faults[0]) warn(`${mock.faults[0].source}: an experiment plants no faults.`);
  const { tools } = mockCatalog(withoutMisses(mock, files), builtIn, { state: new MemoryState(), warn });
  const unanswered = new Set(
    mock.tools.filter((tool) => tool.outputExample === undefined && !tool.own).map(nameOf),
  );
  // Release 0.1.0 failed a miss, so a run that it began must not be resumed.
  if (mock.rules.length > 0 || mock.tools.some(({ recorded }) => recorded)) contents.push("no misses");
  return {
    tools: byName(tools.map((tool) => unanswered.has(nameOf(tool)) ? notingMadeUp(tool) : tool)),
    own: own.union(new Set(mock.tools.map(nameOf))),
    mock,
    inputs,
    contents,
  };
}

function nameOf({ definition }: Pick<Tool, "definition">): string {
  return definition.name;
}

function byName(tools: readonly Tool[]): Map<string, Tool> {
  return new Map(tools.map((tool) => [nameOf(tool), tool]));
}
