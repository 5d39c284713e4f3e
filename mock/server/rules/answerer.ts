import { errorResult, type ToolResult } from "../../../mcp/catalog.ts";
import type { State } from "../../../store/store.ts";
import { resultText } from "../../../trace/mcp-messages.ts";
import { matches } from "../match.ts";
import type { Answerer, Located, MockTool } from "../mock.ts";
import { resultOf } from "../output.ts";
import { Overrides } from "../overrides.ts";
import { answerOf } from "./answer.ts";
import { indexRules, type RuleEntry } from "./book.ts";
import { explainMiss } from "./miss.ts";
import { Scenario } from "./scenario.ts";
import type { Rule } from "./schema.ts";
import { playTask } from "./task.ts";

/** `after` is how many calls of its tool had been counted when it was added. */
export type AddedRule = Rule & { after: number };

type Warn = (message: string) => void;

/** Answers from a scope's overrides, then from the files' rules. Only the files' rules can make a call a miss. */
export function ruleAnswerer(rules: readonly Located<Rule>[], store: State, warn: Warn): Answerer {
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
    // A recording holds the arguments as they were sent, before coercion and defaults.
    const forms = params.arguments === args ? [args] : [args, params.arguments ?? {}];
    const fits = (rule: Rule, number: number): boolean =>
      (rule.call ?? number) === number &&
      forms.some((form) => matches(rule.arguments ?? {}, form, rule.exact));
    const fromTest = added.filter((rule) => fits(rule, call - rule.after)).map((rule) => ({
      rule,
      id: rule.id,
    }));
    const fromFiles = page?.entries.filter(({ rule }) => fits(rule, call)) ?? [];

    let candidates: RuleEntry[] = page?.stateful ? [...fromTest, ...fromFiles] : fromTest;
    let taken = await scenario.take(candidates);
    if (taken.index === -1 && page && !page.stateful) {
      candidates = fromFiles;
      taken = await scenario.take(candidates, tool);
    }

    const values = { arguments: args, tool, call, state: taken.state };
    const rule = candidates[taken.index]?.rule;
    if (rule) {
      notes.rule = rule.source;
      if (rule.task || context.task) await playTask(rule, context);
      const result = answerOf(rule, values);
      return result && await withStructure(result, rule, served, warn);
    }
    if (!page) return;
    notes.miss = true;
    return errorResult(explainMiss(page.entries, values, taken));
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
  const { structuredContent } = await resultOf(tool, rule.data === undefined ? text : JSON.parse(text), warn);
  return { ...result, structuredContent };
}
