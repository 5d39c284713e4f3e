/** Members whose content is a user's, a server's or another program's, and so is not the lab's to keep. */
const OPAQUE = /\.(arguments|headers|inputSchema|outputSchema|capabilities|settings)$/;

/** A line for each member of a JSON value, with its type. A null has none, so that a value may take its place. */
export function shapeOf(value, path) {
  if (value === null) return [path];
  const own = `${path}: ${Array.isArray(value) ? "array" : typeof value}`;
  if (typeof value !== "object" || OPAQUE.test(path)) return [own];
  if (Array.isArray(value)) return [own, ...value.flatMap((item) => shapeOf(item, `${path}[]`))];
  const named = (key) => key.replace(/^[\da-f]{12}$/, "HASH");
  return [own, ...Object.entries(value).flatMap(([key, member]) => shapeOf(member, `${path}.${named(key)}`))];
}

/** A line for each key, type, named value and default that a JSON Schema allows, and for each key that may be left out. */
export function allowedBy(schema, path) {
  const { type = [], properties = {}, patternProperties = {}, required = [], items, anyOf, oneOf } = schema;
  const values = schema.enum ?? ("const" in schema ? [schema.const] : []);
  return [
    path,
    ...[type].flat().map((name) => `${path}: ${name}`),
    ...values.map((value) => `${path} = ${value}`),
    ...("default" in schema ? [`${path} defaults to ${schema.default}`] : []),
    ...Object.keys(patternProperties).flatMap((pattern) =>
      ["x-note", "$schema", "recorded_from", "revision", "capabilities"]
        .filter((key) => RegExp(pattern).test(key)).map((key) => `${path}.${key}`)
    ),
    ...Object.entries(properties).flatMap(([key, member]) => [
      ...allowedBy(member, `${path}.${key}`),
      ...(required.includes(key) ? [] : [`${path}.${key} is optional`]),
    ]),
    ...(items ? allowedBy(items, `${path}[]`) : []),
    ...(anyOf ?? oneOf ?? []).flatMap((branch) => allowedBy(branch, path)),
  ];
}

/** The released lines that today's lack. A line with no type is met by the same path with any. */
export function missing(released, now) {
  const present = new Set(now.flatMap((line) => [line, line.replace(/: \w+$/, "")]));
  return released.filter((line) => !present.has(line));
}
