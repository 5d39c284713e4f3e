import { asArray, asObject, asString, type JsonObject, spelled } from "../../../base/json.ts";
import { quote } from "../../../base/text.ts";
import { resolve, Unsupported } from "./refs.ts";
import { standalone } from "./schemas.ts";

export interface Parameter {
  name: string;
  /** Its name among the tool's arguments. */
  argument: string;
  in: "path" | "query";
  required: boolean;
  schema: JsonObject;
  /** By name, as the spec has them. */
  examples: JsonObject;
  /** What joins the items of a list. Without one, the parameter is repeated. */
  separator?: string;
}

export const PATH_VARIABLE = /\{([^{}]+)\}/g;

/** The styles that are supported in each place, the default first, with what joins a list. */
const STYLES = {
  path: new Map([["simple", ","]]),
  query: new Map([["form", ","], ["spaceDelimited", "%20"], ["pipeDelimited", "%7C"]]),
};
/** The specification has parameters of these names ignored. */
const IGNORED_HEADER = /^(accept|content-type|authorization)$/i;

/** `declared` has the path's parameters and then the operation's. A required one that cannot be sent throws. */
export function parametersOf(
  spec: unknown,
  path: string,
  declared: unknown[],
  leaveOut: (why: string) => void,
): Parameter[] {
  const variables = Array.from(path.matchAll(PATH_VARIABLE), (match) => match[1]!);
  const implied = variables.map((name) => ({ name, in: "path", schema: { type: "string" } }));
  const all: JsonObject[] = [...implied, ...declared.map((parameter) => resolve(spec, parameter))];
  const parameters: Parameter[] = [];
  for (
    const entry of new Map(all.map((entry) => [`${spelled(entry.in)} ${spelled(entry.name)}`, entry]))
      .values()
  ) {
    const name = spelled(entry.name);
    if (entry.in === "header" && IGNORED_HEADER.test(name)) continue;
    if (entry.in === "path" && !variables.includes(name)) continue;
    const required = entry.in === "path" || entry.required === true;
    const argument = entry.in === "query" && variables.includes(name) ? `${name}_query` : name;
    try {
      parameters.push({
        name,
        argument,
        required,
        examples: asObject(entry.examples),
        ...formOf(spec, entry),
      });
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      const why = `${required ? "required" : "optional"} parameter ${quote(name)}: ${error.message}`;
      if (required) throw new Unsupported(`it has the ${why}`);
      leaveOut(why);
    }
  }
  return parameters;
}

function formOf(spec: unknown, entry: JsonObject): Pick<Parameter, "in" | "schema" | "separator"> {
  const place = entry.in;
  if (entry.name === undefined) throw new Unsupported('it has no "name"');
  if (place !== "path" && place !== "query") throw new Unsupported(`"in": ${quote(place)} is not supported`);
  if (entry.content !== undefined) throw new Unsupported('"content" in place of a schema is not supported');
  const style = asString(entry.style) ?? [...STYLES[place].keys()][0]!;
  const separator = STYLES[place].get(style);
  if (separator === undefined) throw new Unsupported(`the style ${quote(style)} is not supported`);

  const schema = resolve(spec, entry.schema);
  if (holdsStructure(spec, schema, false, new Set())) {
    throw new Unsupported("an object or a nested list is not supported");
  }
  // Converted only to meet a broken $ref now, while it can be blamed on this parameter.
  standalone(spec, schema);
  if (schema.items) schema.items = resolve(spec, schema.items);
  for (const key of ["description", "deprecated", "example"]) {
    if (entry[key] !== undefined) schema[key] = entry[key];
  }
  const repeated = place === "query" && (entry.explode ?? style === "form");
  return { in: place, schema, separator: repeated ? undefined : separator };
}

function holdsStructure(spec: unknown, node: unknown, inList: boolean, seen: Set<unknown>): boolean {
  if (seen.has(node)) return false;
  seen.add(node);
  const { type, properties, items, allOf, anyOf, oneOf } = resolve(spec, node);
  const types = [type].flat();
  if (types.includes("object") || properties || (inList && (items || types.includes("array")))) return true;
  if (items && holdsStructure(spec, items, true, new Set())) return true;
  return [allOf, anyOf, oneOf].flatMap(asArray).some((branch) => holdsStructure(spec, branch, inList, seen));
}
