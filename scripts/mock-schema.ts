// deno task schema. Writes the JSON Schema that editors use for mock files.
import { editorSchema } from "../mock/server/file-schema.ts";

const path = new URL("../mock-file.schema.json", import.meta.url);
await Deno.writeTextFile(path, `${JSON.stringify(editorSchema(), null, 2)}\n`);
