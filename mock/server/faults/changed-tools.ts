import { LRUCache } from "lru-cache";
import type { JsonObject } from "../../../base/json.ts";
import type { Call } from "../../../mcp/call.ts";
import type { Tool } from "../../../mcp/catalog.ts";
import { Served } from "../../../mcp/served.ts";
import type { State } from "../../../store/store.ts";
import type { Planted } from "./due.ts";
import type { PlantedFault } from "./schema.ts";

type Definition = JsonObject & { name: string };

/** Makes a tool of a definition, as if it stood in a mock file's `tools`. */
export type ToolMaker = (definition: Definition) => Tool;

/** The changes that have taken place in a scope, oldest first. */
interface History {
  ids: string[];
  /** Whether the last update made a difference. */
  news: boolean;
}

const BEHAVIOUR = ["inputSchema", "outputSchema", "outputExample"];

/** Gives each scope the tools that its faults have left it. */
export class ChangedTools {
  readonly #views = new WeakMap<Served, LRUCache<string, Served>>();

  constructor(private readonly state: State, private readonly makeTool: ToolMaker) {}

  /** Makes the changes that are due, and points the call at the outcome. */
  async apply(planted: Planted[], due: Planted[], call: Call): Promise<void> {
    if (!planted.some(isChange)) return;
    const ids = await this.#history(due.filter(isChange).map(({ id }) => id), call);
    const changes = ids.flatMap((id) => planted.find((entry) => entry.id === id) ?? []);
    if (changes.length > 0) call.served = this.#view(call.served, changes);
  }

  async #history(due: string[], call: Call): Promise<string[]> {
    const key = `mock:${call.scope}:tools`;
    if (due.length === 0) return (await this.state.get<History>(key))?.ids ?? [];
    const { ids, news } = await this.state.update<History>(key, (before) => {
      const ids = [...before?.ids.filter((id) => !due.includes(id)) ?? [], ...due];
      return { ids, news: ids.join() !== before?.ids.join() };
    });
    // Announcing no change would have a client list again, and so for ever where the listing is what meets the fault.
    if (news) call.announce({ list: "tools" });
    return ids;
  }

  #view(base: Served, changes: Planted[]): Served {
    const views = this.#views.get(base) ?? new LRUCache({ max: 32 });
    this.#views.set(base, views);
    const key = changes.map(({ id }) => id).join();
    const view = views.get(key) ?? this.#change(base, changes.map(({ fault }) => fault));
    views.set(key, view);
    return view;
  }

  #change(base: Served, faults: PlantedFault[]): Served {
    const tools = new Map(base.tools);
    for (const { tool, add, remove = add || !tool ? [] : [tool] } of faults) {
      for (const name of remove) tools.delete(name);
      for (const definition of add ?? []) {
        tools.set(
          definition.name,
          this.#define(definition, tools.get(definition.name) ?? base.tools.get(definition.name)),
        );
      }
    }
    return new Served({ ...base.catalog, tools: [...tools.values()] });
  }

  /** A known tool keeps the fields that are not given, and its answers too unless its schemas or example change. */
  #define(given: Definition, known: Tool | undefined): Tool {
    if (!known) return this.makeTool(given);
    const definition = { ...known.definition, ...given };
    return BEHAVIOUR.some((key) => key in given) ? this.makeTool(definition) : { ...known, definition };
  }
}

function isChange({ fault }: Planted): boolean {
  return fault.fault === "changedTools";
}
