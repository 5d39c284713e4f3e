import type { DataFile } from "../../base/data-file.ts";
import { clip, didYouMean, plural, quote } from "../../base/text.ts";
import type { ToolDefinition } from "../../mcp/catalog.ts";
import { type CheckedFile, checkFile, type Warn, withoutNulls } from "./check-file.ts";
import { checkNames, type Part } from "./check-names.ts";
import { inferTool, readTool } from "./definitions.ts";
import { SECTIONS } from "./file-schema.ts";
import type { Located, Mock } from "./mock.ts";
import { isSpec } from "./openapi/sniff.ts";
import { partsAsOneServer, partsOfServer, serverParts, serversIn } from "./recorded-servers.ts";
import { readMockFile, unwrap } from "./shapes.ts";

export interface LoadOptions {
  /** For each file. */
  maxBytes?: number;
  /** The source that has to be an OpenAPI spec. */
  openapi?: string;
  /** Where the operations of a spec are really sent. */
  baseUrl?: string;
  /** The label of the one among a recording's servers that is wanted. The files have been checked as a whole. */
  server?: string;
  /** The built-in tools that are served beside these files. */
  builtIn?: (mock: Mock) => readonly ToolDefinition[];
}

export interface Loaded {
  mock: Mock;
  /** Each starts with `file:line:col`. */
  warnings: string[];
}

type Entries = { [Section in keyof typeof SECTIONS]: NonNullable<CheckedFile[Section]>[number] };

const MAX_WARNINGS = 50;
const DEFINING = ["tools", "resources", "resourceTemplates", "prompts", "sequence"] as const;

/** Reads, checks and merges mock files. Data that is not on disk may stand among the paths. */
export async function loadMock(
  sources: readonly (string | DataFile)[],
  options: LoadOptions = {},
): Promise<Loaded> {
  const files = new Map<string | DataFile, DataFile>();
  for (const source of new Set(sources)) {
    files.set(source, typeof source === "string" ? await readMockFile(source, options.maxBytes) : source);
  }
  const read = [...files.values()];
  if (!read.some(isSpec) && !options.openapi && !options.baseUrl) return mockFrom(read, options);
  const { loadWithSpecs } = await import("./openapi/load.ts");
  return await loadWithSpecs(files, options, (converted) => mockFrom(converted, options));
}

export function mockFrom(files: DataFile | DataFile[], options: LoadOptions = {}): Loaded {
  const warnings: string[] = [];
  let count = 0;
  const warn: Warn = (file, path, problem) => {
    if (++count <= MAX_WARNINGS) warnings.push(`${file.locate(path)}: ${problem}`);
  };
  const all = [files].flat().map(unwrap).map((file) => readPart(file, warn))
    .flatMap((part) => [part, ...serverParts(part, (file) => readPart(file, warn))]);
  if (options.server !== undefined) {
    return { mock: merge(partsOfServer(all, options.server), warn), warnings: [] };
  }
  const parts = partsAsOneServer(all);
  const mock = merge(parts, warn);
  const builtIn = options.builtIn?.(mock) ?? [];
  inferTools(mock, parts, builtIn, warn);
  if (mock.standalone || options.builtIn) checkNames(mock, parts, builtIn, warn);
  if (count > MAX_WARNINGS) warnings.push(`${plural(count - MAX_WARNINGS, "more warning")} left out.`);
  return { mock, warnings };
}

function readPart(file: DataFile, warn: Warn): Part {
  const content = checkFile(file, warn);
  const sections = Object.keys(SECTIONS);
  if (!content.paths && !sections.some((section) => Object.hasOwn(file.value as object, section))) {
    throw file.error(
      [],
      `this is no mock file. Expected a list of tools, or one of: ${sections.join(", ")}.`,
    );
  }
  return { file, content };
}

function merge(parts: Part[], warn: Warn): Mock {
  const first = (key: keyof Mock["server"]): string | undefined =>
    parts.map(({ content }) => content[key] ?? content.server?.[key]).find((value) => value !== undefined);

  /** The first definition of a name wins. */
  function defined<
    Section extends typeof DEFINING[number],
    Item extends { definition: Record<string, unknown> },
  >(
    section: Section,
    key: string,
    read: (
      entry: Entries[Section],
      index: number,
      file: DataFile,
    ) => Item | undefined,
  ): Item[] {
    const items = new Map<unknown, Item>();
    for (const { file, content } of parts) {
      for (const [index, entry] of entriesOf(content, section).entries()) {
        const item = read(entry, index, file);
        const name = item?.definition[key];
        if (items.has(name)) {
          // A recording repeats the catalog of the spec or the other recordings that it is served with.
          if (content.recorded) continue;
          warn(file, [section, index], `${quote(name)} is defined again. The first is served.`);
        } else if (item) items.set(name, content.recorded ? { ...item, recorded: true } : item);
      }
    }
    return [...items.values()];
  }

  function located<Section extends "sequence" | "rules" | "faults" | "model" | "judge" | "expect">(
    section: Section,
  ): Located<Entries[Section]>[] {
    return parts.flatMap(({ file, content }) =>
      entriesOf(content, section).map((entry, index) => {
        return { ...entry, source: lineOf(file, [section, index]) };
      })
    );
  }

  return {
    server: { name: first("name"), version: first("version"), instructions: first("instructions") },
    standalone: parts.some(({ content }) => DEFINING.some((section) => content[section])),
    paths: Object.assign({}, ...parts.map(({ content }) => content.paths).reverse()),
    tools: defined("tools", "name", (entry, index, file) => readTool(entry, index, file, warn)),
    resources: defined("resources", "uri", ({ text, blob, uri, name, ...rest }) => {
      return { definition: { uri, name: name ?? uri, ...withoutNulls(rest) }, text, blob };
    }),
    resourceTemplates: defined(
      "resourceTemplates",
      "uriTemplate",
      ({ text, blob, uriTemplate, name, ...rest }) => {
        return { definition: { uriTemplate, name: name ?? uriTemplate, ...withoutNulls(rest) }, text, blob };
      },
    ),
    prompts: defined("prompts", "name", ({ messages, replies, name, arguments: list, ...rest }) => {
      const args = list?.map((argument) => ({ ...withoutNulls(argument), name: argument.name }));
      return { definition: { name, ...withoutNulls(rest), arguments: args }, messages, replies };
    }),
    sequence: located("sequence"),
    rules: located("rules"),
    faults: located("faults"),
    model: located("model"),
    conversations: parts.flatMap(({ file, content }) =>
      entriesOf(content, "conversations").map((conversation, index) => ({
        ...conversation,
        sources: conversation.steps.map((_, at) => lineOf(file, ["conversations", index, "steps", at])),
      }))
    ),
    servers: serversIn(parts),
    judge: located("judge"),
    expect: located("expect"),
  };
}

function lineOf(file: DataFile, path: PropertyKey[]): string {
  return file.locate(path).replace(/(?<=:\d+):\d+$/, "");
}

function entriesOf<Section extends keyof Entries>(
  content: CheckedFile,
  section: Section,
): Entries[Section][] {
  return (content[section] ?? []) as Entries[Section][];
}

function inferTools(mock: Mock, parts: Part[], builtIn: readonly ToolDefinition[], warn: Warn): void {
  const known = new Set([...builtIn, ...mock.tools.map((tool) => tool.definition)].map(({ name }) => name));
  const unknown = Map.groupBy(mock.sequence.filter(({ tool }) => !known.has(tool)), ({ tool }) => tool);
  const [first] = unknown.keys();
  if (first === undefined) return;
  for (const [name, entries] of unknown) mock.tools.push(inferTool(name, entries));
  for (const { file, content } of parts) {
    const index = content.sequence?.findIndex(({ tool }) => tool === first) ?? -1;
    if (index === -1) continue;
    const problem = `no file defines ${clip([...unknown.keys()].join(", "), 200)}, so ` +
      `${plural(unknown.size, "tool")} had to be inferred from the fixtures.${didYouMean(first, known)}`;
    return warn(file, ["sequence", index, "tool"], problem);
  }
}
