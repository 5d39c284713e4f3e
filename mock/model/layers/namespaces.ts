import type { Round } from "../../../wires/round.ts";
import { type Layer, rewriteCalls } from "./layer.ts";

/** Tools of one name in several namespaces. Each goes by `NAMESPACE__NAME`, which a script can write too. */
export function namespaceLayer(round: Round): Layer | undefined {
  const byName = Map.groupBy(round.tools, ({ name }) => name);
  const qualified = <Named extends { name: string; namespace?: string }>(named: Named): Named =>
    named.namespace && (byName.get(named.name)?.length ?? 0) > 1
      ? { ...named, name: `${named.namespace}__${named.name}` }
      : named;
  const tools = round.tools.map(qualified);
  if (tools.every((tool, index) => tool === round.tools[index])) return undefined;
  return {
    round: { ...round, tools, messages: rewriteCalls(round.messages, qualified).messages },
    names: [],
    send: (intent) => ({
      ...intent,
      calls: intent.calls.map((call) => {
        const { name, namespace } = round.tools[tools.findIndex(({ name }) => name === call.name)] ?? call;
        return { ...call, name, namespace };
      }),
    }),
  };
}
