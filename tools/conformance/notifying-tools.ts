import { sleep } from "../../base/sleep.ts";
import type { CallContext, Change, Tool } from "../../mcp/catalog.ts";
import { plainTool } from "./plain-tool.ts";
import { WATCHED_URI } from "./resources.ts";

const STEP_MS = 50;

export const NOTIFYING_TOOLS: Tool[] = [
  plainTool("test_tool_with_logging", "Logs three messages at info level as it runs.", async (context) => {
    const messages = ["Tool execution started", "Tool processing data", "Tool execution completed"];
    await paced(messages, context, (message) => context.log("info", message));
    return "Logged three messages.";
  }),
  plainTool("test_logging_tool", "Logs once each at debug, info and error level.", (context) => {
    for (const level of ["debug", "info", "error"] as const) {
      context.log(level, `A message at ${level} level`);
    }
    return "Logged at three levels.";
  }),
  plainTool("test_tool_with_progress", "Reports progress of 0, 50 and 100 out of 100.", async (context) => {
    await paced([0, 50, 100], context, (progress) => context.progress(progress, 100));
    return "Finished all steps.";
  }),
  plainTool(
    "test_reconnection",
    "Closes its stream before it answers, under revision 2025-11-25.",
    async (context) => {
      context.disconnect();
      await sleep(STEP_MS, context.signal);
      return "Reconnection test completed.";
    },
  ),
  announcing("test_trigger_tool_change", "the tool list", { list: "tools" }),
  announcing("test_trigger_prompt_change", "the prompt list", { list: "prompts" }),
  announcing("test_trigger_resource_update", WATCHED_URI, { updated: WATCHED_URI }),
];

function announcing(name: string, what: string, change: Change): Tool {
  return plainTool(name, `Tells listening clients that ${what} changed, and changes nothing.`, (context) => {
    context.announce(change);
    return `Announced a change of ${what}.`;
  });
}

async function paced<Step>(
  steps: Step[],
  { signal }: CallContext,
  take: (step: Step) => void,
): Promise<void> {
  for (const [i, step] of steps.entries()) {
    if (i > 0) await sleep(STEP_MS, signal);
    take(step);
  }
}
