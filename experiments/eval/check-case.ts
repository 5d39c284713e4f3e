import { didYouMean, quote } from "../../base/text.ts";
import type { Tool } from "../../mcp/catalog.ts";
import type { SuiteCatalog } from "./catalog/load.ts";
import { catalogName } from "./catalog/schema.ts";
import type { SuiteCase } from "./suite-schema.ts";
import type { Suite } from "./suite.ts";

export function neededBy({ expect }: SuiteCase): string[] {
  return [...new Set(expect.map(({ tool }) => tool))];
}

/** Refuses a case that no model could pass with one of the catalogs. */
export function checkCase(suite: Suite, index: number, catalogs: SuiteCatalog[], smallest: number): void {
  const one = suite.cases[index]!;
  const refusal = (path: PropertyKey[], problem: string): Error =>
    suite.ownCases
      ? suite.error(["cases", index, ...path], problem)
      : suite.error(["catalog"], 'the built-in cases need the catalog inventory. Add it, or give "cases".');
  for (const [i, { tool, arguments: wanted = {} }] of one.expect.entries()) {
    for (const catalog of catalogs) {
      const found = catalog.tools.get(tool);
      if (!found) throw refusal(["expect", i, "tool"], lacks(catalog, tool, catalogs));
      const stray = strayArgument(found, Object.keys(wanted));
      if (!stray) continue;
      const where = catalog.label === undefined ? "" : ` in ${catalogName(catalog.label)}`;
      const problem = `${tool} has no argument ${quote(stray.name)}${where}.${stray.hint}`;
      throw refusal(["expect", i, "arguments", stray.name], problem);
    }
  }
  for (const [i, tool] of one.allow.entries()) {
    if (catalogs.some(({ tools }) => tools.has(tool))) continue;
    throw refusal(["allow", i], lacks(catalogs[0]!, tool, catalogs));
  }
  const count = neededBy(one).length;
  if (count <= smallest) return;
  const problem = `the case ${
    quote(one.id)
  } expects ${count} tools, which do not fit a catalog of ${smallest}.`;
  throw suite.error(["tools"], problem);
}

function lacks({ label, tools, renamed }: SuiteCatalog, tool: string, catalogs: SuiteCatalog[]): string {
  const [was] = [...renamed].find(([, name]) => name === tool) ?? [];
  const hint = was !== undefined
    ? ` Cases know a renamed tool by its first name, ${quote(was)}.`
    : catalogs.some((other) => other.tools.has(tool))
    ? ` If it has another name there, write that catalog as {extends: FILE, tools: {${tool}: {name: NEW_NAME}}}.`
    : didYouMean(tool, [...tools.keys(), "none"]) || ' Name its mock file under "catalog".';
  return `${catalogName(label)} has no tool ${quote(tool)}.${hint}`;
}

function strayArgument({ definition }: Tool, wanted: string[]): { name: string; hint: string } | undefined {
  const { properties, additionalProperties, patternProperties } = definition.inputSchema;
  const known = Object.keys(properties ?? {});
  const name = wanted.find((key) => !key.startsWith("$") && !known.includes(key));
  if (name === undefined || additionalProperties || patternProperties) return;
  // A schema that is silent on other arguments allows them, but a near miss would fail every model.
  const slip = didYouMean(name, known.filter((key) => !wanted.includes(key)));
  if (additionalProperties !== false && !slip) return;
  return { name, hint: slip || ` It takes: ${known.join(", ") || "none"}.` };
}
