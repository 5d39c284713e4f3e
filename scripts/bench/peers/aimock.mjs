import { MCPMock } from "@copilotkit/aimock/mcp";
import { answer, name, port } from "./tool.mjs";

await new MCPMock({ port, host: "127.0.0.1" })
  .addTool({ name, inputSchema: { type: "object", properties: { query: { type: "string" } } } })
  .onToolCall(name, () => answer().content)
  .start();
