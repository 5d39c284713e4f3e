import { type Path, type SchemaNode, schemaNodes } from "../../schema/nodes.ts";
import { type Provider, PROVIDERS } from "./providers.ts";
import type { Problem, ProviderTool, Rule } from "./rules.ts";

export interface Violation {
  provider: Provider;
  rule: string;
  /** The position of the tool. Absent where the list as a whole is at fault. */
  tool?: number;
  /** Within the tool: `["name"]`, or `["parameters", …]`. */
  path: Path;
  message: string;
  fix: string;
}

/** Each reason why the provider would refuse a request that offers these tools. */
export function* checkTools(provider: Provider, tools: readonly ProviderTool[]): Generator<Violation> {
  const { rules } = PROVIDERS[provider];
  for (const rule of rules) {
    const message = rule.on === "count" && rule.check(tools.length);
    if (message) yield { provider, rule: rule.id, path: [], message, fix: rule.fix };
  }
  const earlier = new Set<string>();
  for (const [index, tool] of tools.entries()) {
    const nodes = tool.parameters ? schemaNodes(tool.parameters) : [];
    for (const rule of rules) {
      if ((rule.strictOnly && !tool.strict) || (rule.narrowOnly && tool.fullSchema)) continue;
      for (const [path, message] of problems(rule, tool, nodes, earlier)) {
        if (message) yield { provider, rule: rule.id, tool: index, path, message, fix: rule.fix };
      }
    }
    earlier.add(tool.name);
  }
}

function* problems(
  rule: Rule,
  tool: ProviderTool,
  nodes: SchemaNode[],
  earlier: Set<string>,
): Generator<[Path, Problem]> {
  if (rule.on === "name") yield [["name"], rule.check(tool, earlier)];
  if (rule.on === "root" && nodes[0]) yield [["parameters"], rule.check(nodes[0].schema, nodes)];
  if (rule.on !== "schema") return;
  for (const node of nodes) {
    const problem = rule.check(node.schema, node);
    if (problem) yield [["parameters", ...node.path], problem];
  }
}
