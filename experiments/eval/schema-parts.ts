// Pieces of a suite's schema. Each error says what is expected, to follow the word "Expected".
import * as z from "zod";

/** A misspelt key is an error that can name the known ones. */
export function object<Shape extends z.ZodRawShape>(
  shape: Shape,
  what: string,
): z.ZodObject<Shape, z.core.$strict> {
  const keys = Object.keys(shape).join(", ");
  return z.strictObject(shape, { error: ({ code }) => code === "unrecognized_keys" ? keys : what });
}

export function whole(min: number, max: number, hint = ""): z.ZodInt {
  const error = `a whole number from ${min} to ${max}${hint}`;
  return z.int({ error }).min(min, { error }).max(max, { error });
}

export function oneOf<const Names extends readonly string[]>(names: Names): z.ZodType<Names[number]> {
  return z.enum(names, { error: `one of ${names.join(", ")}` });
}

export function listOf(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [value];
}

/** One value, or a list of them. */
export function some<Item>(item: z.ZodType<Item>): z.ZodType<Item[]> {
  return z.preprocess(listOf, z.array(item).min(1, { error: "at least one value" }));
}

export const anyText = z.string({ error: "text, in quotes if it looks like something else" });
export const text = anyText.regex(/\S/, { error: "some text" });
export const label = z.preprocess((value) => typeof value === "number" ? String(value) : value, text);

/** Like a union, but the value's form chooses one schema, so that an error is about what was meant. */
export function byForm<Output>(choose: (value: unknown) => z.ZodType<Output>): z.ZodType<Output> {
  return z.unknown().transform((value, context) => {
    const { data, error } = choose(value).safeParse(value);
    // Zod goes on past unknown keys, into transforms that would get no value.
    context.issues.push(...(error?.issues ?? []).map((issue) => ({ ...issue, continue: false })) as never[]);
    return data as Output;
  });
}
