// After `deno task test:clients`, renews the traces that fixtures/clients/agents.expected.json names.
// The programs' own prompts are cut down to their structure. Usage: deno run -A THIS_FILE
import { diagnose, readTrace } from "../../../mod.ts";
import { ROOT } from "../../support/process.ts";
import { isDullHeader } from "../dull-headers.ts";
import { summary } from "../summary.ts";

const FIXTURES = `${ROOT}fixtures/clients`;
const LONGEST = 300;
/** Tags, and the signs of code mode, of a tool search and of a request for a title. */
const STRUCTURE =
  /<\/?[a-z_-]+>|await tools\.|`[A-Z_]*TOOLS`|`tool_search`|You are a title generator|Generate a brief title|this conversation/g;
/** The mock model's events on Responses, which its last one repeats. */
const REPEATED = /^event: response\.(?!completed).*\ndata: .*\n\n/gm;
const OUR_WORDS = /find_(?:muni|stat|trans)|close_issue|14109|12207|Yokohama|Matsudo|^### `\w+`$/;
const SCHEMAS = ["parameters", "parametersJsonSchema"];

for (const file of Object.keys(JSON.parse(Deno.readTextFileSync(`${FIXTURES}/agents.expected.json`)))) {
  const rows = await Array.fromAsync(readTrace(`${ROOT}test-results/agents/${file}`));
  const served = rows.filter(({ wire }) => wire === "mcp").map((row) => JSON.stringify(row)).join();
  const kept = rows.map((row) => trimRow(structuredClone(row), served));
  const [before, after] = await Promise.all(
    [rows, kept].map(async (all) => `${(await diagnose(all)).map(summary)}`),
  );
  if (before !== after) throw new Error(`Trimming turns ${file} from ${before} into ${after}.`);
  const text = kept.map((row) => `${JSON.stringify(row)}\n`).join("");
  Deno.writeTextFileSync(`${FIXTURES}/${file}`, text);
}

function trimRow(row, served) {
  for (const side of [row.request, row.response].filter((side) => side?.headers)) {
    side.headers = Object.fromEntries(Object.entries(side.headers).filter(([name]) => !isDullHeader(name)));
  }
  if (row.wire !== "model") return row;
  const trim = (json) => JSON.stringify(JSON.parse(json), (key, value) => trimmed(key, value, served));
  if (row.user?.startsWith("<")) row.user = "…";
  if (row.request?.body) row.request.body = trim(row.request.body);
  if (row.response?.body) {
    row.response.body = row.response.body.replace(REPEATED, "").replace(/(?<=^data: )\{.*/gm, trim);
    delete row.response.chunks;
  }
  return row;
}

function trimmed(key, value, served) {
  // The mock model counted the whole prompt, which would make the cut one look truncated.
  if (key === "usage" || key === "usageMetadata") return undefined;
  if (key === "client_metadata") return undefined;
  const isProse = ["description", "definition"].includes(key) && typeof value === "string";
  if (isProse && !served.includes(value.slice(0, 40)) && !value.match(STRUCTURE)) return "…";
  const schema = SCHEMAS.find((name) => value?.name && value[name]);
  if (schema && !served.includes(`${value.description}`.slice(0, 40))) {
    const properties = Object.fromEntries(
      Object.keys(value[schema].properties ?? {}).map((name) => [name, {}]),
    );
    return { ...value, description: undefined, [schema]: { type: "object", properties } };
  }
  if (typeof value !== "string" || key === "input" || key === "output") return value;
  if (value.length <= LONGEST && !value.startsWith("<")) return value;
  const lines = value.split("\n").map((line) => {
    if (OUR_WORDS.test(line)) return line;
    return /^- "\w+": "/.test(line) ? line.replace(/: ".*/, ': "…"') : line.match(STRUCTURE)?.join(" … ");
  });
  return [...new Set(lines.filter(Boolean))].join("\n") || "…";
}
