import { isObject, type JsonObject } from "../../base/json.ts";
import { quote } from "../../base/text.ts";
import { type Catalog, mergeCatalogs, type Parsed, type Tool } from "../../mcp/catalog.ts";
import { checkerFor } from "../../schema/validate.ts";
import { fixtureAnswerer, type FixtureOptions } from "./fixtures.ts";
import type { Answerer, Mock, MockTool } from "./mock.ts";
import { staticAnswerer } from "./output.ts";
import { type MovedPaths, movedPaths } from "./record/moved-paths.ts";
import { refuseUnrecorded, withRecordedRefusals } from "./record/replay.ts";
import { ruleAnswerer } from "./rules/answerer.ts";
import { scriptedContent } from "./scripted.ts";
import { withTaskSupport } from "./rules/task.ts";

export interface CatalogOptions extends FixtureOptions {
  strategy?: "static" | "fixtures" | "llm";
  /** Answers what no rule does, in place of fixtures. */
  llm?: Answerer;
}

/** What the server serves: the mock's own definitions, then the built-in ones that it does not replace. */
export function mockCatalog(mock: Mock, builtIn: Catalog, options: CatalogOptions): Catalog {
  const paths = movedPaths(mock.paths);
  const answerers = answerersOf(mock, options, paths);
  const rules = Map.groupBy(mock.rules, (rule) => rule.tool);
  function served(tool: MockTool, parse: Tool["parse"]): Tool {
    return {
      definition: withTaskSupport(tool.definition, rules.get(tool.definition.name), options.warn),
      verbatim: tool.verbatim,
      parse,
      async call(args, context) {
        for (const answer of answerers) {
          const result = await answer(tool, args, context);
          if (result) return result;
        }
        throw new Error(`Nothing answers ${quote(tool.definition.name)}.`);
      },
    };
  }
  const names = new Set(mock.tools.map((tool) => tool.definition.name));
  const own = mock.tools.map((tool) => {
    const checked = served(tool, (args) => parse(tool, args, options));
    return tool.recorded
      ? withRecordedRefusals(checked, tool, rules.get(tool.definition.name) ?? [], paths)
      : checked;
  });
  const kept = builtIn.tools.filter((tool) => !names.has(tool.definition.name))
    .map(({ definition, call, parse }) => served({ definition, own: call }, parse));
  const { name = mock.standalone ? "mock-mcp-server" : undefined, ...server } = mock.server;
  return mergeCatalogs([
    { server: { name, ...server }, tools: own, ...scriptedContent(mock) },
    { ...builtIn, tools: kept },
  ]);
}

/** In the order in which they are asked. The last always answers. */
function answerersOf(mock: Mock, options: CatalogOptions, paths?: MovedPaths): Answerer[] {
  const { strategy = "fixtures", state, llm, warn } = options;
  return [
    ruleAnswerer(mock.rules, state, warn, paths),
    ...strategy === "fixtures" ? [fixtureAnswerer(mock.sequence, options)] : [],
    ...llm ? [startTask, llm] : [],
    refuseUnrecorded,
    staticAnswerer(warn),
  ];
}

/** A model takes its time. Rules and fixtures come first, so that the call's row can name the one that answered. */
const startTask: Answerer = (tool, _args, { task }) =>
  tool.own ? undefined : task?.start().then(() => undefined);

/** A schema is compiled on its tool's first call, so that loading costs little for each tool. */
async function parse({ definition }: MockTool, args: JsonObject, { warn }: CatalogOptions): Promise<Parsed> {
  if (!isObject(definition.inputSchema)) return { value: args };
  const { check, broken } = await checkerFor(definition.inputSchema);
  if (broken) {
    warn(`The inputSchema of ${quote(definition.name)} is not enforced. It does not compile: ${broken}.`);
  }
  const problems = check(args).map((misfit) => misfit.message);
  return problems.length > 0 ? { problems } : { value: args };
}
