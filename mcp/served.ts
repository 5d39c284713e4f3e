import type { JsonObject } from "../base/json.ts";
import { NAME, VERSION } from "../base/version.ts";
import type { Catalog, Prompt, Resource, Tool } from "./catalog.ts";
import { taskSupportOf } from "./tasks/protocol.ts";

/** A catalog made ready for look-up, so that a call costs the same whatever its size. */
export class Served {
  readonly info: JsonObject;
  readonly tools: ReadonlyMap<string, Tool>;
  readonly prompts: ReadonlyMap<string, Prompt>;
  readonly resources: ReadonlyMap<string, Resource>;
  readonly hasTasks: boolean;

  constructor(readonly catalog: Catalog) {
    this.info = { name: catalog.server?.name ?? NAME, version: catalog.server?.version ?? VERSION };
    this.tools = new Map(catalog.tools.map((tool) => [tool.definition.name, tool]));
    this.hasTasks = catalog.tools.some((tool) => taskSupportOf(tool.definition));
    this.prompts = new Map(catalog.prompts?.map((prompt) => [prompt.definition.name, prompt]));
    this.resources = new Map(catalog.resources?.map((resource) => [resource.definition.uri, resource]));
  }
}
