import { notingDigits, withDigits } from "../../../base/exact-json.ts";
import { asObject } from "../../../base/json.ts";
import { errorResult, type ToolResult } from "../../../mcp/catalog.ts";
import type { State } from "../../../store/store.ts";
import { resultText } from "../../../trace/mcp-messages.ts";
import type { Answerer, Located, MockTool } from "../mock.ts";
import { resultOf } from "../output.ts";
import { Overrides } from "../overrides.ts";
import type { MovedPaths } from "../record/moved-paths.ts";
import { answerOf } from "./answer.ts";
import { indexRules, type RuleEntry } from "./book.ts";
import { CallArguments } from "./fit.ts";
import { explainMiss } from "./miss.ts";
import { Scenario } from "./scenario.ts";
import type { Rule } from "./schema.ts";
import { playTask } from "./task.ts";

/** `after` is how many calls of its tool had been counted when it was added. */
export type AddedRule = Rule & { after: number };

type Warn = (message: string) => void;

/** Answers from a scope's overrides, then from the files' rules. Only the files' rules can make a call a miss. */
export function ruleAnswerer(
  rules: readonly Located<Rule>[],
  store: State,
  warn: Warn,
  paths?: MovedPaths,
): Answerer {
  const pages = indexRules(rules);
  const overrides = new Overrides<AddedRule>(store, "rules");

  return async (served, args, context) => {
    const { scope, params, notes } = context;
    const tool = served.definition.name;
    const page = pages.get(tool);
    const added = (await overrides.list(scope)).filter((rule) => rule.tool === tool);
    if (!page && added.length === 0) return;

    const scenario = new Scenario(store, scope);
    const call = await scenario.countCall(tool);
    const given = new CallArguments(args, asObject(params.arguments), served, paths);
    const isDue = (rule: Rule, number: number): boolean => (rule.call ?? number) === number;
    const fromTest = added.filter((rule) => isDue(rule, call - rule.after) && given.fit(rule)).map((
      rule,
    ) => ({
      rule,
      id: rule.id,
    }));
    const fromFiles = given.choose(page?.entries.filter(({ rule }) => isDue(rule, call)) ?? []);

    let candidates: RuleEntry[] = page?.stateful ? [...fromTest, ...fromFiles] : fromTest;
    let taken = await scenario.take(candidates);
    if (taken.index === -1 && page && !page.stateful) {
      candidates = fromFiles;
      taken = await scenario.take(candidates, tool);
    }

    const values = { arguments: given.parsed, tool, call, state: taken.state };
    const rule = candidates[taken.index]?.rule;
    if (rule) {
      notes.rule = rule.source;
      if (rule.task || context.task) await playTask(rule, context);
      const result = answerOf(given.relocated(rule), values);
      return result && await withStructure(result, rule, served, warn);
    }
    if (!page) return;
    notes.miss = true;
    return errorResult(explainMiss(page.entries, given, values, taken, rules));
  };
}

/** Clients refuse a success without structured content from a tool that declares an output schema. */
async function withStructure(
  result: ToolResult,
  rule: Rule,
  tool: MockTool,
  warn: Warn,
): Promise<ToolResult> {
  if (!tool.definition.outputSchema || rule.result || result.isError) return result;
  const text = resultText(result);
  const output = rule.data === undefined ? text : notingDigits(text, JSON.parse(text));
  const { structuredContent } = await resultOf(tool, output, warn);
  return { ...result, structuredContent: withDigits(structuredContent) };
}
