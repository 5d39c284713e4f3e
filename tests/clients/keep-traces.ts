// After `deno task test:clients`, renews the traces that fixtures/clients/CLIENT.expected.json names.
// Usage: deno run -A THIS_FILE [open-webui|librechat|real-model]
// For real-model, first run scripts/real-model on both smollm2-135m.gguf and smollm2-360m.gguf.
import { jsonLines, ROOT } from "../support/process.ts";
import { isDullHeader } from "./dull-headers.ts";

const FIXTURES = `${ROOT}fixtures/clients`;

for (const client of Deno.args.length > 0 ? Deno.args : ["open-webui", "librechat"]) {
  for (const file of Object.keys(JSON.parse(Deno.readTextFileSync(`${FIXTURES}/${client}.expected.json`)))) {
    const name = file.slice(client.length + 1);
    const rows = jsonLines(Deno.readTextFileSync(`${ROOT}test-results/${client}/${name}`));
    // The requests for titles and tags are long, so only the plain case of each mode keeps them.
    const kept = rows.filter((row) =>
      row.event !== "models" && (/^(prompt-)?healthy\./.test(name) || !isBackground(row))
    );
    const lines = kept.map((row) => `${JSON.stringify(row, trimmed)}\n`);
    Deno.writeTextFileSync(`${FIXTURES}/${file}`, lines.join(""));
  }
}

function isBackground({ request }) {
  return request?.headers?.["x-task"]?.endsWith("_generation");
}

function trimmed(key, value) {
  if (key === "screenshot") return value && value.split("/").at(-1);
  if (key !== "headers") return value;
  return Object.fromEntries(Object.entries(value).filter(([name]) => !isDullHeader(name)));
}
