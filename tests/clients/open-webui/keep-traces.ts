// After a run, renews the traces that open-webui.expected.json names: deno run -A THIS_FILE
import { jsonLines, ROOT } from "../../support/process.ts";

const FIXTURES = `${ROOT}fixtures/clients`;
const DULL_HEADERS = /^(accept-encoding|cache-control|connection|content-length|date|keep-alive|vary|transfer-encoding)$/;

for (const file of Object.keys(JSON.parse(Deno.readTextFileSync(`${FIXTURES}/open-webui.expected.json`)))) {
  const rows = jsonLines(Deno.readTextFileSync(`${ROOT}test-results/${file.replace("webui-", "webui/")}`));
  const kept = rows.filter((row) => row.event !== "models" && (file.includes("healthy") || !isBackground(row)));
  Deno.writeTextFileSync(`${FIXTURES}/${file}`, kept.map((row) => `${JSON.stringify(row, trimmed)}\n`).join(""));
}

function isBackground({ request }) {
  return request?.headers?.["x-task"]?.endsWith("_generation");
}

function trimmed(key, value) {
  if (key === "screenshot") return value && value.split("/").at(-1);
  if (key !== "headers") return value;
  return Object.fromEntries(Object.entries(value).filter(([name]) => !DULL_HEADERS.test(name)));
}
