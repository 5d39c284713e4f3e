import { createHash } from "node:crypto";
import { type DataFile, dataFile } from "../../../base/data-file.ts";
import { UserError } from "../../../base/errors.ts";
import { asObject, asString, type JsonObject, spelled } from "../../../base/json.ts";
import { plural, quote } from "../../../base/text.ts";
import type { Loaded, LoadOptions } from "../load.ts";
import type { MockTool } from "../mock.ts";
import { exampleAnswer } from "./examples.ts";
import { type Operation, operationsOf } from "./operations.ts";
import { standalone } from "./schemas.ts";
import { isSpec } from "./sniff.ts";
import { get, parseBaseUrl } from "./upstream.ts";

const MAX_WARNINGS = 50;

/** Hands `load` the files with each OpenAPI spec as a list of tools, and then gives those tools their answers. */
export async function loadWithSpecs(
  files: ReadonlyMap<string | DataFile, DataFile>,
  options: LoadOptions,
  load: (files: DataFile[]) => Loaded,
): Promise<Loaded> {
  const base = options.baseUrl === undefined ? undefined : parseBaseUrl(options.baseUrl);
  const warnings: string[] = [];
  // Loading copies a definition, and keeps its `_meta`.
  const answers = new Map<unknown, MockTool["own"]>();
  const converted: DataFile[] = [];
  for (const [source, file] of files) {
    if (!isSpec(file) && source !== options.openapi) {
      converted.push(file);
      continue;
    }
    checkVersion(file);
    const operations = operationsOf(file, (warning) => warnings.push(warning));
    if (operations.length === 0) {
      throw file.error(
        ["paths"],
        ["it has no GET operation that can be served.", ...warnings.slice(0, 5)].join("\n"),
      );
    }
    const sha256 = await digestOf(source, file);
    const tools = operations.map((operation) => {
      const tool = toolOf(file.value, operation, sha256);
      answers.set(
        tool._meta,
        (args, { signal }) =>
          base ? get(base, operation, args, signal) : exampleAnswer(file.value, operation, args),
      );
      return tool;
    });
    converted.push(asMockFile(file, operations, tools));
  }
  if (base && answers.size === 0) {
    throw new UserError("--base-url is for an OpenAPI spec, and no file is one.");
  }

  const loaded = load(converted);
  for (const tool of loaded.mock.tools) tool.own ??= answers.get(tool.definition._meta);
  const more = warnings.splice(MAX_WARNINGS).length;
  if (more > 0) warnings.push(`${plural(more, "more warning")} left out.`);
  return { ...loaded, warnings: [...warnings, ...loaded.warnings] };
}

function checkVersion(file: DataFile): void {
  const { openapi, swagger } = asObject(file.value);
  if (swagger !== undefined) {
    throw file.error(
      ["swagger"],
      "this is Swagger 2, and only OpenAPI 3 is read. Convert it, as with swagger2openapi.",
    );
  }
  if (openapi === undefined) {
    throw file.error([], 'this is no OpenAPI 3 spec, since it has no "openapi" key.');
  }
  if (!/^3(\.|$)/.test(spelled(openapi))) {
    throw file.error(["openapi"], `the version is ${quote(openapi)}, and only OpenAPI 3 is read.`);
  }
}

/** Of the file's bytes, as `sha256sum` gives it. A pipe or a value has none to read again, so its JSON stands in. */
async function digestOf(source: string | DataFile, file: DataFile): Promise<string> {
  const onDisk = typeof source === "string" && (await Deno.stat(source)).isFile;
  return createHash("sha256").update(onDisk ? await Deno.readFile(source) : JSON.stringify(file.value))
    .digest("hex");
}

/** It has no outputSchema, since clients refuse a result that breaks one, and examples and real APIs often do. */
function toolOf(spec: unknown, { name, path, parameters, source }: Operation, sha256: string): JsonObject {
  const texts = new Set([source.summary, source.description].flatMap((text) => asString(text)?.trim() || []));
  const required = parameters.filter((parameter) => parameter.required).map(({ argument }) => argument);
  const properties = Object.fromEntries(parameters.map(({ argument, schema }) => [argument, schema]));
  return {
    name,
    description: (source.deprecated ? "Deprecated. " : "") + ([...texts].join("\n\n") || `GET ${path}`),
    inputSchema: standalone(spec, {
      type: "object",
      properties,
      ...required.length > 0 && { required },
      additionalProperties: false,
    }),
    annotations: { readOnlyHint: true },
    _meta: { openapi: { sha256, method: "GET", path } },
  };
}

function asMockFile(file: DataFile, operations: Operation[], tools: JsonObject[]): DataFile {
  const { title, version } = asObject(asObject(file.value).info);
  const value = { name: asString(title), version: version == null ? undefined : spelled(version), tools };
  return dataFile(value, ([section, index]) => {
    const operation = section === "tools" ? operations[Number(index)] : undefined;
    return file.locate(operation ? ["paths", operation.path, "get"] : []);
  });
}
