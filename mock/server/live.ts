import { type DataFile, dataFile } from "../../base/data-file.ts";
import { reasonOf, UserError } from "../../base/errors.ts";
import { formatPath, isObject, type JsonObject } from "../../base/json.ts";
import { plural } from "../../base/text.ts";
import { changesTo, stampOf } from "../../base/watch-files.ts";
import type { Catalog, Change, Tool } from "../../mcp/catalog.ts";
import { Served } from "../../mcp/served.ts";
import type { McpServer } from "../../mcp/server.ts";
import type { SearchFront } from "../../tools/search/front.ts";
import { type CatalogOptions, mockCatalog } from "./catalog.ts";
import { anyArguments } from "./definitions.ts";
import { faultInterceptor } from "./faults/interceptor.ts";
import { loadMock, type LoadOptions } from "./load.ts";
import type { Mock } from "./mock.ts";
import { readMockFile } from "./shapes.ts";

export interface LiveOptions extends Omit<CatalogOptions, "warn">, Omit<LoadOptions, "builtIn"> {
  paths: readonly string[];
  /** A mock that is given as a value. It comes before the files. */
  inline?: unknown;
  /** The built-in catalogs to serve beside a mock that has definitions of its own, and with one that has none. */
  builtIn: { beside: Catalog; alone: Catalog };
  search?: SearchFront;
  print(line: string): void;
}

const MAX_REMEMBERED_WARNINGS = 1000;

/** The current version of the mock files. */
export class LiveMock {
  mock!: Mock;
  catalog!: Catalog;
  readonly #stop = new AbortController();
  readonly #warned = new Set<string>();
  #watching?: Promise<void>;

  private constructor(
    private readonly sources: readonly (string | DataFile)[],
    private readonly stamp: string,
    private readonly options: LiveOptions,
  ) {}

  static async open(options: LiveOptions): Promise<LiveMock> {
    const stamp = await stampOf(options.paths);
    const sources: (string | DataFile)[] = options.inline === undefined ? [] : [inlineFile(options.inline)];
    for (const path of options.paths) {
      // A pipe can be read only once.
      const isFile = await Deno.stat(path).then((info) => info.isFile, () => true);
      sources.push(isFile ? path : await readMockFile(path, options.maxBytes));
    }
    const live = new LiveMock(sources, stamp, options);
    await live.#load();
    return live;
  }

  /** One of a recording's servers. What there is to say of the files, this one says. */
  async ofServer(server: string, state: LiveOptions["state"]): Promise<LiveMock> {
    const builtIn = { beside: { tools: [] }, alone: { tools: [] } };
    const live = new LiveMock(this.sources, this.stamp, {
      ...this.options,
      server,
      state,
      builtIn,
      print() {},
    });
    await live.#load();
    return live;
  }

  /** Keeps a server up to date with the files. */
  watch(server: McpServer): void {
    const faults = faultInterceptor(
      () => this.mock.faults,
      this.options.state,
      (tool) => this.#toolOf(tool),
    );
    server.interceptor = this.options.search?.intercept(() => this.catalog, faults) ?? faults;
    this.#serve(server);
    if (this.options.paths.length > 0) this.#watching = this.#watch(server);
  }

  async close(): Promise<void> {
    this.#stop.abort();
    await this.#watching;
  }

  #serve(server: McpServer): void {
    server.served = this.options.search?.served(this.catalog) ?? new Served(this.catalog);
  }

  async #watch(server: McpServer): Promise<void> {
    const { paths, print } = this.options;
    for await (const _ of changesTo(paths, this.stamp, this.#stop.signal)) {
      const before = { mock: this.mock, catalog: this.catalog };
      try {
        await this.#load();
      } catch (error) {
        print(`${reasonOf(error)} The last good version is still served.`);
        continue;
      }
      this.#serve(server);
      for (const change of changesBetween(before.mock, this.mock)) server.changes.announce(change);
      print(`Reloaded ${paths.join(", ")}: ${plural(this.catalog.tools.length, "tool")}.`);
    }
  }

  async #load(): Promise<void> {
    const { builtIn: { beside, alone }, strategy } = this.options;
    const builtInFor = (mock: Mock): Catalog => mock.standalone ? beside : alone;
    const builtIn = (mock: Mock) => builtInFor(mock).tools.map((tool) => tool.definition);
    const { mock, warnings } = await loadMock(this.sources, { ...this.options, builtIn });
    if (strategy === "fixtures" && mock.sequence.length === 0) {
      warnings.push('The fixtures strategy has no "sequence" to answer from. Give --fixtures FILE.');
    }
    this.catalog = mockCatalog(mock, builtInFor(mock), { ...this.options, warn: (text) => this.#warn(text) });
    this.mock = mock;
    this.#warned.clear();
    for (const warning of warnings) this.#warn(warning);
  }

  /** A tool that a fault adds answers like those of the files. */
  #toolOf({ outputExample, ...written }: JsonObject & { name: string }): Tool {
    const inputSchema = isObject(written.inputSchema) ? written.inputSchema : anyArguments();
    const outputSchema = isObject(written.outputSchema) ? written.outputSchema : undefined;
    const tools = [{ definition: { ...written, inputSchema }, outputExample, outputSchema }];
    const options = { ...this.options, warn: this.#warn.bind(this) };
    return mockCatalog({ ...this.mock, tools }, { tools: [] }, options).tools[0]!;
  }

  /** Once for each version of the files. */
  #warn(text: string): void {
    if (this.#warned.has(text) || this.#warned.size >= MAX_REMEMBERED_WARNINGS) return;
    this.#warned.add(text);
    this.options.print(`Warning: ${text}`);
  }
}

/** A copy, so that what is served is JSON and does not change with the caller's object. */
function inlineFile(value: unknown): DataFile {
  try {
    return dataFile(JSON.parse(JSON.stringify(value)), (path) => formatPath(["mock", ...path]));
  } catch (error) {
    throw new UserError(`Bad value for the option mock: it is not JSON (${reasonOf(error)}).`);
  }
}

function* changesBetween(before: Mock, after: Mock): Generator<Change> {
  const differ = (part: (mock: Mock) => unknown): boolean =>
    JSON.stringify(part(before)) !== JSON.stringify(part(after));
  const listed = (items: { definition: unknown }[]): unknown[] => items.map((item) => item.definition);
  if (differ((mock) => [mock.standalone, listed(mock.tools)])) yield { list: "tools" };
  if (differ((mock) => listed(mock.prompts))) yield { list: "prompts" };
  if (differ((mock) => listed([...mock.resources, ...mock.resourceTemplates]))) yield { list: "resources" };
  const earlier = new Map(before.resources.map((resource) => [resource.definition.uri, resource]));
  for (const { definition: { uri }, text, blob } of after.resources) {
    const old = earlier.get(uri);
    if (old && (old.text !== text || old.blob !== blob)) yield { updated: uri };
  }
}
