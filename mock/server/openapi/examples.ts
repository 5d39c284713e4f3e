import { asArray, asObject, isObject, type JsonObject, spelled, tryParse } from "../../../base/json.ts";
import { dataResult, textResult, type ToolResult } from "../../../mcp/catalog.ts";
import { seededData } from "../../../schema/seeded.ts";
import { withIncludedExamples } from "./example-refs.ts";
import type { Operation } from "./operations.ts";
import { resolve, Unsupported } from "./refs.ts";
import { standalone } from "./schemas.ts";

const MAX_DEPTH = 8;
const MAX_VALUES = 2000;

/** The example of the operation's success. Without one, data that fits its schema, else an acknowledgement. */
export async function exampleAnswer(
  spec: unknown,
  operation: Operation,
  args: JsonObject,
): Promise<ToolResult> {
  try {
    const [type, media] = successOf(spec, operation);
    const given = exampleOf(spec, media, operation, args);
    const written = given !== undefined ? given : await fromSchema(spec, media.schema, operation, args);
    const value = withIncludedExamples(spec, written);
    // Specs often hold a JSON example as text.
    const data = typeof value === "string" && type.includes("json") ? tryParse(value) : value;
    if (isObject(data) || Array.isArray(data)) return dataResult(data);
    if (value !== undefined) return textResult(spelled(value));
    return dataResult({ message: `${operation.name} completed successfully` });
  } catch (error) {
    if (!(error instanceof Unsupported)) throw error;
    throw new Error(`The spec gives no answer for GET ${operation.path}, because ${error.message}.`);
  }
}

function successOf(spec: unknown, { source }: Operation): [type: string, media: JsonObject] {
  const responses = asObject(source.responses);
  const codes = Object.keys(responses).sort();
  const code = codes.find((code) => code.startsWith("2")) ?? "default";
  const content = Object.entries(asObject(resolve(spec, responses[code]).content));
  const [type = "", media] = content.find(([type]) => type.includes("json")) ?? content[0] ?? [];
  return [type, resolve(spec, media)];
}

/** A named example belongs to the parameters' examples of the same name. Otherwise the first one counts. */
function exampleOf(spec: unknown, media: JsonObject, { parameters }: Operation, args: JsonObject): unknown {
  const named = Object.entries(asObject(media.examples)).map(([name, example]) => ({
    value: resolve(spec, example).value,
    inputs: parameters.filter(({ examples }) => Object.hasOwn(examples, name))
      .map(({ argument, examples }) =>
        spelled(resolve(spec, examples[name]).value) === spelled(args[argument])
      ),
  })).filter(({ value }) => value !== undefined);
  const asked = named.find(({ inputs }) => inputs.length > 0 && inputs.every(Boolean));
  if (asked) return asked.value;
  return media.example !== undefined ? media.example : named[0]?.value;
}

/** Made-up data, with the examples that the schema has for itself or its parts laid over it. */
async function fromSchema(
  spec: unknown,
  schema: unknown,
  { name }: Operation,
  args: JsonObject,
): Promise<unknown> {
  if (schema === undefined) return undefined;
  const whole = resolve(spec, schema);
  const own = ownExample(whole);
  if (own !== undefined) return own;
  const seed = name + JSON.stringify(Object.entries(args).sort());
  const data = await seededData(standalone(spec, whole), seed, args);
  let budget = MAX_VALUES;

  function overlay(node: unknown, made: unknown, depth: number): unknown {
    if (depth > MAX_DEPTH || --budget < 0) return made;
    const part = resolve(spec, node);
    const example = ownExample(part);
    if (example !== undefined) return example;
    const value = asArray(part.allOf).reduce((so, branch) => overlay(branch, so, depth + 1), made);
    if (Array.isArray(value)) {
      const items = value.map((item) => overlay(part.items, item, depth + 1));
      return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
    }
    if (!isObject(value)) return value;
    const properties = asObject(part.properties);
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => {
        const echoed = Object.hasOwn(args, key) && item === args[key];
        return [key, echoed ? item : overlay(properties[key], item, depth + 1)];
      }),
    );
  }
  return overlay(whole, data, 0);
}

function ownExample({ example, examples }: JsonObject): unknown {
  return example !== undefined ? example : asArray(examples)[0];
}
