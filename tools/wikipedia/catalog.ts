import * as z from "zod";
import type { Catalog, Tool } from "../../mcp/catalog.ts";
import { defineTool, READ_ONLY } from "../define-tool.ts";
import { openWikipedia, type Wikipedia, type WikipediaOptions } from "./articles.ts";
import { articleSections, findArticleSection } from "./sections.ts";

export type { WikipediaOptions };

/** The Wikipedia tools. A bad fixture or User-Agent is refused here, before anything is served. */
export async function wikipediaCatalog(options: WikipediaOptions = {}): Promise<Catalog> {
  const wikipedia = await openWikipedia(options);
  return { tools: [sectionTool(wikipedia), articleTool(wikipedia)] };
}

// The same with a fixture, so that a model is offered the same tools offline.
const annotations = { ...READ_ONLY, openWorldHint: true };

const title = z.string().describe('The title of the article, such as "Yokohama". Redirects are followed.');
const lang = z.string().default("en").describe('The language code of the Wikipedia, such as "en" or "ja".');

function sectionTool(wikipedia: Wikipedia): Tool {
  return defineTool({
    name: "fetch_wikipedia_section",
    title: "Fetch a Wikipedia section",
    description: "Fetch one section of a Wikipedia article, with its subsections. " +
      "Leave out the heading to list the article's headings. An empty list means that no heading matches.",
    input: {
      title,
      heading: z.string().default("")
        .describe('The heading of the section, such as "Geography". Leave it empty to list the headings.'),
      lang,
    },
    output: z.array(z.object({
      heading: z.string(),
      heading_markdown: z.string().optional().describe("The heading with one # for each level."),
      body: z.string().optional().describe("The text of the section. A list of headings has none."),
    })),
    annotations,
    async run(args, context) {
      const sections = articleSections(await wikipedia.article(args, context));
      if (args.heading.trim() === "") return sections.map(({ heading }) => ({ heading }));
      const section = findArticleSection(sections, args.heading);
      if (section === undefined) return [];
      const { heading, level, body } = section;
      return [{ heading, heading_markdown: `${"#".repeat(level)} ${heading}`, body }];
    },
  });
}

function articleTool(wikipedia: Wikipedia): Tool {
  return defineTool({
    name: "fetch_wikipedia_article",
    title: "Fetch a Wikipedia article",
    description: "Fetch the whole plain text of a Wikipedia article, and its headings. " +
      "Articles can be long: use fetch_wikipedia_section where one section is enough.",
    input: { title, lang },
    output: z.object({
      canonical_title: z.string().describe("The title after redirects."),
      lang: z.string(),
      extract: z.string().describe("Plain text, with headings written as == Heading ==."),
      headings: z.array(z.object({ heading: z.string(), level: z.int() })),
      redirected_from: z.string().optional().describe("The redirect that led here, if any."),
      disambiguation: z.boolean().optional().describe("True where the page only lists a title's meanings."),
    }),
    annotations,
    async run(args, context) {
      const article = await wikipedia.article(args, context);
      return {
        canonical_title: article.title,
        lang: article.lang,
        extract: article.extract,
        headings: articleSections(article).map(({ heading, level }) => ({ heading, level })),
        ...(article.redirectedFrom !== undefined && { redirected_from: article.redirectedFrom }),
        ...(article.disambiguation && { disambiguation: true }),
      };
    },
  });
}
