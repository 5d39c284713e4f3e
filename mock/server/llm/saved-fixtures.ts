import { applyEdits, modify } from "jsonc-parser";
import { parseDataFile, readTextFile } from "../../../base/data-file.ts";
import { UserError } from "../../../base/errors.ts";
import { asObject, type JsonObject } from "../../../base/json.ts";
import { writeWhole } from "../../../base/write-whole.ts";
import { REDACTED } from "../../../trace/redact.ts";
import { withoutSecrets } from "../record/secrets.ts";

const EMPTY = '{\n  "format": 1,\n  "description": "Answers made up by a model",\n  "sequence": []\n}\n';
const LAYOUT = { formattingOptions: { insertSpaces: true, tabSize: 2 } };

type Entry = { tool: string; input: JsonObject; output: unknown };
export type Save = (entry: Entry) => Promise<void>;

/** Appends to the `sequence` of a fixtures file, and keeps what it holds. A file that cannot take it fails now. */
export async function fixtureSaver(path: string): Promise<Save> {
  if (/\.ya?ml$/i.test(path)) {
    throw new UserError(`Cannot write ${path}: --save-fixtures writes JSON. Name a .json file.`);
  }
  await writeWhole(path, await read(path));
  let queue = Promise.resolve();
  return (entry) => {
    const saved = queue.then(async () => {
      const text = await read(path);
      await writeWhole(path, applyEdits(text, modify(text, ["sequence", -1], redacted(entry), LAYOUT)));
    });
    queue = saved.catch(() => {});
    return saved;
  };
}

/** An argument that holds a secret is left out, so that the entry still matches the call. */
function redacted(entry: Entry): Entry {
  const { tool, input, output } = withoutSecrets(entry);
  const open = Object.entries(input).filter(([, value]) => !JSON.stringify(value).includes(REDACTED));
  return { tool, input: Object.fromEntries(open), output };
}

async function read(path: string): Promise<string> {
  const exists = await Deno.lstat(path).then(() => true, () => false);
  const text = exists ? await readTextFile(path) : "";
  if (text.trim() === "") return EMPTY;
  const file = parseDataFile(text, path);
  if (Array.isArray(asObject(file.value).sequence)) return text;
  throw file.error([], '--save-fixtures adds to a "sequence" list, and this file has none. Name a new file.');
}
