import * as z from "zod";
import { asObject, spelled } from "../../base/json.ts";
import { sleep } from "../../base/sleep.ts";
import { textResult, type Tool } from "../../mcp/catalog.ts";
import { CODE, RpcError } from "../../mcp/jsonrpc.ts";
import { defineContentTool } from "../define-tool.ts";
import { plainTool } from "./plain-tool.ts";
import { form } from "./questions.ts";

const NAME = form("What is your name?", { name: { type: "string" } });
const confirmation = (message: string): typeof NAME => form(message, { confirm: { type: "boolean" } });

export const TASK_TOOLS: Tool[] = [
  defineContentTool({
    name: "greet",
    description: "Greets someone, and never runs as a task.",
    input: { name: z.string().default("World") },
    run: ({ name }) => textResult(`Hello, ${name}!`),
  }),
  withTasks(
    "optional",
    defineContentTool({
      name: "slow_compute",
      description: "Answers after some seconds.",
      input: { seconds: z.number().min(0).max(3600).default(0), label: z.string().default("The work") },
      async run({ seconds, label }, { task, signal }) {
        await task?.start();
        await sleep(seconds * 1000, signal);
        return textResult(`${label} took ${seconds} s.`);
      },
    }),
  ),
  withTasks(
    "required",
    plainTool("failing_job", "Reports a tool error after a second.", async ({ task, signal }) => {
      await task?.start();
      await sleep(1000, signal);
      throw new Error("The job failed, as it always does.");
    }),
  ),
  withTasks(
    "optional",
    plainTool("protocol_error_job", "Ends in a JSON-RPC error.", async ({ task }) => {
      await task?.start();
      throw new RpcError(CODE.internal, "The job crashed, as it always does.");
    }),
  ),
  withTasks(
    "optional",
    defineContentTool({
      name: "confirm_delete",
      description: "Asks before it pretends to delete a file.",
      input: { filename: z.string().default("example.txt") },
      async run({ filename }, context) {
        await context.task?.start();
        const { confirm } = await context.ask({ confirm: confirmation(`Delete ${filename}?`) });
        return textResult(`${asObject(confirm.content).confirm === true ? "Deleted" : "Kept"} ${filename}.`);
      },
    }),
  ),
  withTasks(
    "optional",
    plainTool("multi_input", "Asks two questions at once.", async (context) => {
      await context.task?.start();
      return JSON.stringify(await context.ask({ name: NAME, confirm: confirmation("Go on?") }));
    }),
  ),
  withTasks(
    "required",
    plainTool("test_tool_with_task", "Asks for a name, and then starts a task.", async (context) => {
      const { user_name } = await context.ask({ user_name: NAME });
      return `Hello, ${spelled(asObject(user_name.content).name ?? "stranger")}!`;
    }),
  ),
];

function withTasks(taskSupport: "optional" | "required", tool: Tool): Tool {
  return { ...tool, definition: { ...tool.definition, execution: { taskSupport } } };
}
