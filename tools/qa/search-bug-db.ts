import * as z from "zod";
import type { Tool } from "../../mcp/catalog.ts";
import { defineTool, READ_ONLY } from "../define-tool.ts";
import { type Bug, BUGS_FILE, SEVERITIES } from "./data.ts";

export function searchBugDbTool(bugs: readonly Bug[] | undefined): Tool {
  const index = bugs?.map((bug) => ({ bug, texts: [fold(bug.title), fold(bug.description)] }));
  return defineTool({
    name: "search_bug_db",
    title: "Search the bug database",
    description: "Find known bugs whose title or description holds a keyword, ignoring case.",
    annotations: READ_ONLY,
    input: {
      keyword: z.string().refine((text) => text.trim() !== "", { error: "expected text that is not blank" })
        .describe("One word, or an exact phrase."),
      severity: z.enum(SEVERITIES).nullish().describe("Only bugs of this severity. Leave it out for all."),
    },
    output: z.object({
      keyword: z.string(),
      severity: z.enum(SEVERITIES).nullable(),
      count: z.int(),
      matches: z.array(z.object({
        id: z.string(),
        title: z.string(),
        description: z.string(),
        severity: z.enum(SEVERITIES),
        status: z.string(),
        component: z.string(),
      })),
    }),
    run({ keyword, severity = null }) {
      if (index === undefined) throw new Error(`There are no bugs: the QA data folder has no ${BUGS_FILE}.`);
      const wanted = fold(keyword).trim();
      const matches = index.filter(({ bug, texts }) =>
        (severity === null || bug.severity === severity) && texts.some((text) => text.includes(wanted))
      ).map(({ bug }) => bug);
      return { keyword, severity, count: matches.length, matches };
    },
  });
}

/** Full-width letters and separately encoded accents look the same to the person who searches. */
function fold(text: string): string {
  return text.normalize("NFKC").toLowerCase();
}
