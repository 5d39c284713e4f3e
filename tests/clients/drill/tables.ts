// The tables of the docs, from the saved results. Each stands between <!-- drill: NAME --> and <!-- end -->.
import { existsSync } from "node:fs";
import { caseNames } from "../../../experiments/drill/cases.ts";
import { OUTCOMES } from "../../../experiments/drill/outcome.ts";
import { ROOT } from "../../support/process.ts";

export const PAGE = `${ROOT}docs/clients.md`;
export const DRILLED_AGENTS = {
  "openai-agents": "OpenAI Agents",
  "pydantic-ai": "pydantic-ai",
  "ai-sdk": "AI SDK",
  langgraph: "LangGraph",
  codex: "Codex",
};
const SHORT = { ...OUTCOMES, told_model: "told", error: "error", hung: "**hung**", silent: "**silent**" };

export function savedPath(client) {
  return `${ROOT}tests/clients/drill/saved/${client}.json`;
}

export function readSaved(client) {
  return existsSync(savedPath(client)) ? JSON.parse(Deno.readTextFileSync(savedPath(client))).rows : [];
}

export function withTables(page) {
  return page.replace(/(<!-- drill: (\S+) -->\n)[^]*?(<!-- end -->)/g, (_, open, name, close) => {
    const tables = name === "agents"
      ? [agentsTable()]
      : ["Quirk", "Fault"].map((kind) => clientTable(name, kind));
    return `${open}\n${tables.join("\n\n")}\n\n${close}`;
  });
}

export async function writeTables() {
  Deno.writeTextFileSync(PAGE, withTables(Deno.readTextFileSync(PAGE)));
  await new Deno.Command(Deno.execPath(), { args: ["fmt", "--quiet", PAGE], cwd: ROOT }).output();
}

function clientTable(client, kind) {
  const rows = readSaved(client).filter((row) => row.kind === kind.toLowerCase())
    .sort((a, b) => placeOf(a) - placeOf(b));
  const cells = rows.map(({ name, outcome, stage, antipattern_id: id, evidence }) => {
    const found = id ? `${stage}: \`${id}\`` : "";
    return [name, SHORT[outcome], outcome === "recovered" ? "" : seen(evidence), found];
  });
  return table([kind, "Outcome", "What was seen", "Found by `why`"], cells);
}

/** A case with a prefix comes last. */
function placeOf({ name }) {
  return [...caseNames(), name].indexOf(name);
}

function agentsTable() {
  const saved = Object.keys(DRILLED_AGENTS).map(readSaved);
  const names = ["quirk", "fault"].flatMap((kind) =>
    caseNames().filter((name) => saved.flat().some((row) => row.kind === kind && row.name === name))
  );
  const cells = names.map((name) => [
    name,
    ...saved.map((rows) => SHORT[rows.find((row) => row.name === name)?.outcome] ?? ""),
  ]);
  return table(["Quirk or fault", ...Object.values(DRILLED_AGENTS)], cells);
}

/** A drill's evidence, with what it quotes as short code. */
function seen(evidence) {
  const [, said, quoted, after] = /^([^"]*)(?:"(.*)"([^"]*))?$/.exec(evidence);
  const opening = said.replace(/^The agent (?:exited with 0, and )?/, "").replace(
    /^./,
    (first) => first.toUpperCase(),
  );
  if (quoted === undefined) return opening.replace(/\.$/, "");
  const code = quoted.replaceAll("`", "'").replace(/(?<=^.{60}).{2,}/, "…").replaceAll("|", "\\|");
  return `${opening}${code ? `\`${code}\`` : "nothing"}${after.replace(/\.$/, "")}`;
}

/** The six ways to write a call as text share a row where they fare alike. */
function table(head, rows) {
  const written = rows.filter(([name]) => name.startsWith("call-as-text-"));
  const alike = new Set(
    written.map((row) => row.filter((cell, at) => at > 0 && !/^[^`]*`.*`/.test(cell)).join()),
  );
  const shown = alike.size === 1 ? rows.filter((row) => !written.slice(1).includes(row)) : rows;
  const lines = shown.map((row) => {
    const name = alike.size === 1 && row === written[0] ? "call-as-text-*" : row[0];
    return [`\`${name}\``, ...row.slice(1)];
  });
  return [head, head.map(() => "---"), ...lines].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}
