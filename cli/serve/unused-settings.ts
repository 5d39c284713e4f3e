// Which of serve's flags do nothing in the combination that they were given in.
import { isStateless } from "../../mcp/revisions.ts";
import type { Mock } from "../../mock/server/mock.ts";
import type { LabSettings } from "../../app/settings.ts";
import { kebab } from "../variables.ts";

type Serving = LabSettings & { stdio?: boolean };
type Flag = keyof LabSettings | "json" | "apiKeyEnv";
/** The flags, whether they are unused, and why. For each flag the first rule that applies is told. */
type Rule = [flags: Flag[], unused: boolean, reason: string];

const HTTP = "--transport streamable-http serves HTTP";
const WIKIPEDIA: Flag[] = [
  "wikipediaFixture",
  "wikiCacheTtl",
  "wikiCacheSize",
  "wikiFetchLimit",
  "wikiUserAgent",
];

/** Only flags are warned of: a variable may be there for another command, or for every run. */
export function unusedFlags(flags: Record<string, unknown>, settings: Serving, mock?: Mock): string[] {
  const waiting = new Set(Object.keys(flags).filter((flag) => flags[flag] !== undefined));
  return rules(settings, mock).flatMap(([names, unused, reason]) => {
    const given = unused ? names.filter((name) => waiting.delete(name)) : [];
    if (given.length === 0) return [];
    const list = new Intl.ListFormat("en-GB").format(given.map((name) => `--${kebab(name)}`));
    return `${list} ${given.length === 1 ? "has" : "have"} no effect ${reason}.`;
  });
}

function rules(settings: Serving, mock: Mock | undefined): Rule[] {
  const { stdio = false, strategy = "fixtures", tools, inventory, database } = settings;
  const wikipedia = tools?.includes("wikipedia") ?? (inventory === undefined && !mock?.standalone);
  const hasFiles = settings.files.length > 0 || !!(settings.schema ?? settings.openapi ?? settings.fixtures);
  return [
    [["host", "port", "token", "allowHost", "corsOrigin", "sessionTtl", "json"], stdio, `on stdio. ${HTTP}`],
    [
      ["modelName", "modelLog", "maxModelRequestMb", "corpus", "omitUserText"],
      stdio,
      `on stdio, which has no mock model. ${HTTP}`,
    ],
    [["oauth", "oauthClientHost"], stdio, `on stdio. ${HTTP}`],
    [["oauthClientHost"], !settings.oauth, "without --oauth"],
    [["traceMb"], stdio && !database, "on stdio, where only --log and --database keep rows"],
    [["sessionTtl"], settings.revisions.every(isStateless), "where --revisions names none that has sessions"],
    [["compact", "logMaxMb", "logKeep"], !settings.log && (stdio || !settings.modelLog), "without --log"],
    [["logKeep"], settings.logMaxMb === undefined, "without --log-max-mb"],
    [["embeddings", "embeddingsModel"], !settings.search && !settings.searchOnly, "without --search"],
    [["embeddingsModel"], !settings.embeddings, "without --embeddings"],
    [["retentionDays"], !database, "without --database"],
    [["api", "llmModel", "llmApiKey", "apiKeyEnv"], strategy !== "llm", "without --strategy llm"],
    [["apiKeyEnv"], settings.llmApiKey !== undefined, "beside --llm-api-key or LAB_LLM_API_KEY"],
    [["fixtures", "sharedSequence"], strategy !== "fixtures", `on answers under --strategy ${strategy}`],
    [["sharedSequence"], !mock?.sequence.length, 'without --fixtures, or a "sequence" in a mock file'],
    [["maxFileMb"], !hasFiles && inventory === undefined, "without a mock file or --inventory"],
    [
      WIKIPEDIA,
      !wikipedia,
      `${
        stdio ? "here" : "outside the /wiki page"
      }: the Wikipedia tools are not served. Add wikipedia to --tools`,
    ],
    [
      ["wikiUserAgent"],
      settings.wikipediaFixture !== undefined,
      "with a Wikipedia fixture, which needs no request",
    ],
    [
      ["wikiCacheTtl"],
      settings.wikiCacheSize === 0 && settings.wikiCacheTtl !== 0,
      "while the cache's size is 0",
    ],
    [
      ["wikiCacheSize"],
      settings.wikiCacheTtl === 0 && settings.wikiCacheSize !== 0,
      "while articles are cached for 0 seconds",
    ],
  ];
}
