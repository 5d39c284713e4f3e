import type { ElicitResult } from "@modelcontextprotocol/client";
import process from "node:process";
import { createInterface } from "node:readline";
import { asArray, asObject, asString, type JsonObject } from "../../base/json.ts";
import { oneLine, printable, quote } from "../../base/text.ts";
import { choicesOf } from "../../schema/branches.ts";
import { type Pairs, typeArguments } from "./tool-arguments.ts";

/** Undefined at the end of the input. */
type Ask = (question: string) => Promise<string | undefined>;

export async function fillFormAtTerminal(form: JsonObject): Promise<ElicitResult> {
  // The terminal keeps its own line editing, so Ctrl-C stays a signal.
  const input = createInterface({ input: process.stdin, terminal: false });
  const lines = input[Symbol.asyncIterator]();
  try {
    return await fillForm(form, async (question) => {
      process.stderr.write(printable(question));
      return (await lines.next()).value;
    });
  } finally {
    input.close();
  }
}

/** Values are typed as the tool's arguments are, and the server judges them. */
export async function fillForm({ message, requestedSchema }: JsonObject, ask: Ask): Promise<ElicitResult> {
  const consent = await ask(`The server asks: ${oneLine(asString(message) ?? "", 2000)}\nAccept? [y/N] `);
  if (consent === undefined) return { action: "cancel" };
  if (!/^y(es)?$/i.test(consent.trim())) return { action: "decline" };
  const { properties, required } = asObject(requestedSchema);
  const pairs: Pairs = new Map();
  for (const [key, schema] of Object.entries(asObject(properties))) {
    const field = asObject(schema);
    const needed = asArray(required).includes(key) && field.default === undefined;
    let text;
    do text = await ask(questionFor(key, field)); while (text === "" && needed);
    if (text === undefined) return { action: "cancel" };
    if (text !== "") pairs.set(key, { text });
  }
  return { action: "accept", content: typeArguments(pairs, requestedSchema) as ElicitResult["content"] };
}

function questionFor(key: string, field: JsonObject): string {
  const choices = choicesOf(field) ?? asArray(field.oneOf).map((choice) => asObject(choice).const);
  const kind = choices.join(" | ") || (field.type === "boolean" ? "true | false" : asString(field.type));
  const about = [asString(field.description) ?? asString(field.title), kind].filter(Boolean).join("; ");
  const preset = field.default === undefined ? "" : ` [${quote(field.default)}]`;
  return `  ${oneLine(`${key} (${about})`, 500)}${preset}: `;
}
