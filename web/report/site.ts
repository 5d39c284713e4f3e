import { html } from "hono/html";
import { readTextFile } from "../../base/data-file.ts";
import { NAME } from "../../base/version.ts";
import { titledSummaryHtml } from "../../experiments/results/html/summary.ts";
import { readResults } from "../../experiments/results/read.ts";
import type { Failure } from "../../experiments/results/summary.ts";
import type { Served } from "../../mcp/served.ts";
import { readTraces } from "../../trace/read/read-trace.ts";
import { redactedLine, redactJson } from "../../trace/redact.ts";
import { HOME_STYLE } from "../pages/home/style.ts";
import { CONTENT_POLICY, type Html, layout, type Page } from "../pages/shell.ts";
import { BASE_STYLE } from "../pages/style.ts";
import { catalogView } from "./catalog-view.ts";
import { type Linked, runsSection } from "./runs-view.ts";
import type { GivenRun } from "./runs.ts";
import { REPORT_STYLE } from "./style.ts";
import { WIKI_PANEL_ASSETS, wikiPanel } from "./wiki-panel.ts";

/** The content of build_meta.json, in the Python lab's names. All but the version is null without a commit. */
export interface BuildMeta {
  version: string;
  sha: string | null;
  shortSha: string | null;
  ref: string | null;
  committedAt: string | null;
  subject: string | null;
  commitUrl: string | null;
  dirty: boolean | null;
}

export interface Report {
  build: BuildMeta;
  served: Served;
  runs: GivenRun[];
  includeLogs: boolean;
}

/** By path inside the site. A log may be larger than memory, so it comes line by line. */
export type SiteFiles = Map<string, string | AsyncIterable<string>>;

const ASSETS = [HOME_STYLE, ...WIKI_PANEL_ASSETS, REPORT_STYLE];
const SECTIONS = { Runs: "#runs", Catalog: "#tool-catalog", Wikipedia: "#wiki" };
/** GitHub Pages sends no headers of ours, so the policy is in the page. */
const POLICY = CONTENT_POLICY.replace("connect-src 'self'", "connect-src https://*.wikipedia.org");
const EXAMPLES_WITHHELD =
  "Which cases failed, and what they said, may be private. A report made with --include-logs shows an example of each kind.";

/** Every link is relative, so the site works under any path and from disk. */
export async function buildSite(report: Report): Promise<{ files: SiteFiles; summary: object }> {
  const { build, served, includeLogs } = report;
  const files: SiteFiles = new Map([BASE_STYLE, ...ASSETS].map(({ file, text }) => [`assets/${file}`, text]));
  const runs: Linked[] = [];
  for (const [index, given] of report.runs.entries()) {
    const run: Linked = { ...given.run };
    if (run.kind === "eval") {
      const body = includeLogs
        ? titledSummaryHtml({ ...run.results, failures: await failuresIn(given.paths[0]!) })
        : titledSummaryHtml(run.results, EXAMPLES_WITHHELD);
      const page = { title: run.results.title, section: "Runs", body };
      run.page = `run-${index + 1}.html`;
      files.set(run.page, await pageText(page, "index.html"));
    }
    const ending = run.kind === "eval" && /\.json$/i.test(given.paths[0]!) ? "json" : "jsonl";
    if (includeLogs) {
      run.log = `logs/run-${index + 1}.${ending}`;
      files.set(run.log, logOf(given));
    }
    runs.push(run);
  }
  const body = html`
    <header class="stack"><h1>Report</h1>${buildView(build)}</header>
    ${runsSection(runs)}
    ${catalogView(served)}
    ${wikiPanel()}
  `;
  files.set("index.html", await pageText({ title: "Report", body }, ""));
  files.set("build_meta.json", `${JSON.stringify(build, null, 2)}\n`);
  return { files, summary: { v: 1, source: NAME, build, tools: [...served.tools.keys()], runs } };
}

async function pageText(page: Page, home: string): Promise<string> {
  const links = Object.entries(SECTIONS).map(([label, hash]) => ({ label, href: home + hash }));
  const head = html`<meta http-equiv="content-security-policy" content="${POLICY}">`;
  const assets = home ? [REPORT_STYLE] : ASSETS;
  return `${String(await layout({ links, assetPath: "assets/" }, { ...page, head, assets })).trim()}\n`;
}

function buildView({ version, shortSha, ref, committedAt, subject, commitUrl, dirty }: BuildMeta): Html {
  const sha = html`<code>${shortSha}</code>`;
  const commit = html`
    <span>Commit ${commitUrl ? html`<a href="${commitUrl}">${sha}</a>` : sha}${ref &&
      ` on ${ref}`}${committedAt &&
      `, ${committedAt.slice(0, 10)}`}${subject && `: ${subject}`}</span>
    ${dirty && html`<span class="badge warn">with uncommitted changes</span>`}
  `;
  return html`
    <p class="row muted" id="build-meta">
      <span class="badge">Version ${version}</span>
      ${shortSha ? commit : "No commit is known. Run report inside a Git checkout to show one."}
    </p>
  `;
}

/** With the cases' own ids, by which the raw log can be searched. */
async function failuresIn(path: string): Promise<Failure[]> {
  return JSON.parse(redactJson(JSON.stringify((await readResults(path)).failures)));
}

/** A HAR file is published as rows, since only those are redacted. */
async function* logOf({ run, paths }: GivenRun): AsyncGenerator<string> {
  if (run.kind === "eval") return yield redactJson(await readTextFile(paths[0]!, Infinity));
  for await (const { row } of readTraces(paths, { warn: () => {} })) yield `${redactedLine(row)}\n`;
}
