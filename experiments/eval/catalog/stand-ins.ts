// An experiment judges the model's choices, so no call fails because a mock file has no answer for it.
import type { DataFile } from "../../../base/data-file.ts";
import { asObject } from "../../../base/json.ts";
import type { Tool } from "../../../mcp/catalog.ts";
import type { Mock } from "../../../mock/server/mock.ts";
import type { MadeCall } from "../evidence.ts";

const STAND_IN = "stand-in";

/**
 * The mock, where a call that no rule matches is answered as if its tool had no rules. A recorded error is left out
 * too, since it tells of the real server's state on that day. An error that someone wrote into a rule stays.
 */
export function withoutMisses(mock: Mock, files: readonly DataFile[]): Mock {
  const recordings = files.filter(({ value }) => asObject(value).recorded === true)
    .map((file) => file.locate([]).replace(/\d+:\d+$/, ""));
  const kept = mock.rules.filter(({ source, result, rpcError }) =>
    !((result?.isError || rpcError) && recordings.some((start) => source.startsWith(start)))
  );
  const last = Array.from(
    new Set(kept.map(({ tool }) => tool)),
    (tool) => ({ tool, passThrough: true as const, source: STAND_IN }),
  );
  return {
    ...mock,
    tools: mock.tools.map((tool) => ({ ...tool, recorded: false })),
    rules: [...kept, ...last],
  };
}

/** For a tool with no answer of its own: notes each call that no rule or fixture answered. */
export function notingMadeUp(tool: Tool): Tool {
  return {
    ...tool,
    async call(args, context) {
      const result = await tool.call(args, context);
      context.notes.made_up = (context.notes.rule ?? STAND_IN) === STAND_IN;
      return result;
    },
  };
}

/** The tools of one trial. `markMadeUp` takes its calls in their order. */
export function watchMadeUp(drawn: Tool[]): { tools: Tool[]; markMadeUp(call: MadeCall): MadeCall } {
  const answers = new Map<string, boolean[]>();
  const tools = drawn.map((tool): Tool => ({
    ...tool,
    async call(args, context) {
      const result = await tool.call(args, context);
      const { name } = tool.definition;
      if (!result.isError) answers.set(name, [...answers.get(name) ?? [], context.notes.made_up === true]);
      return result;
    },
  }));
  return {
    tools,
    markMadeUp: (call) =>
      call.outcome === "success" && answers.get(call.name)?.shift() ? { ...call, made_up: true } : call,
  };
}
