import { asObject, sortedJson } from "../../../base/json.ts";
import type { OfferedTool } from "../../../wires/round.ts";
import { CATALOG_FACTOR, type Trial } from "../../results/trial.ts";
import { toolText } from "./record.ts";

/** Past this, descriptions must be changing by themselves, as with a date in them. */
const MAX_CATALOGS = 10;

interface TracedCatalog {
  tools: Map<string, { tool: OfferedTool; json: string }>;
  trials: Trial[];
}

/** A turn may be offered only part of a catalog, so two turns have one catalog unless a tool of both differs. */
export class TracedCatalogs {
  readonly #catalogs: TracedCatalog[] = [];

  add(trial: Trial, offered: readonly OfferedTool[]): void {
    if (this.#catalogs.length > MAX_CATALOGS) return;
    const own = offered.map((tool) => ({
      tool,
      json: sortedJson([tool.description ?? "", tool.parameters ?? {}]),
    }));
    let catalog = this.#catalogs.find(({ tools }) =>
      own.every(({ tool, json }) => (tools.get(tool.name)?.json ?? json) === json)
    );
    if (!catalog) this.#catalogs.push(catalog = { tools: new Map(), trials: [] });
    for (const one of own) catalog.tools.set(one.tool.name, one);
    catalog.trials.push(trial);
  }

  /** Where there are several, numbers them in each trial's cell. */
  label(warn: (text: string) => void): void {
    const { length } = this.#catalogs;
    if (length < 2) return;
    if (length > MAX_CATALOGS) {
      return warn(
        `The tools differ in over ${MAX_CATALOGS} ways between turns, so catalogs are not told apart.`,
      );
    }
    warn(`The turns had ${length} different catalogs, so they are compared and not added up.`);
    for (const [at, { tools, trials }] of this.#catalogs.entries()) {
      const id = `trace ${at + 1}`;
      const texts = Array.from(
        tools.values(),
        ({ tool: { name, description, parameters } }) =>
          toolText({ name, description, inputSchema: asObject(parameters) }),
      );
      for (const trial of trials) {
        trial.cell[CATALOG_FACTOR] = id;
        trial.catalog = { id, size: tools.size, tools: trial === trials[0] ? texts : [] };
      }
    }
  }
}
