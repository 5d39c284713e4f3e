// A stdio server whose one tool runs as a task, made with the official 1.x SDK.
import { InMemoryTaskStore } from "@modelcontextprotocol/sdk/experimental/tasks/stores/in-memory.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "sdk-tasks", version: "1" }, {
  capabilities: { tasks: { cancel: {}, requests: { tools: { call: {} } } } },
  taskStore: new InMemoryTaskStore(),
});
server.experimental.tasks.registerToolTask("build", {
  inputSchema: { target: z.string() },
  execution: { taskSupport: "required" },
}, {
  async createTask({ target }, { taskStore }) {
    const task = await taskStore.createTask({ pollInterval: 25 });
    const isError = target === "broken";
    const result = {
      content: [{ type: "text", text: `${isError ? "Cannot build" : "Built"} ${target}.` }],
      isError,
    };
    if (target !== "endless") {
      setTimeout(() => taskStore.storeTaskResult(task.taskId, isError ? "failed" : "completed", result), 60);
    }
    return { task };
  },
  getTask: (_, { taskId, taskStore }) => taskStore.getTask(taskId),
  getTaskResult: (_, { taskId, taskStore }) => taskStore.getTaskResult(taskId),
});
await server.connect(new StdioServerTransport());
