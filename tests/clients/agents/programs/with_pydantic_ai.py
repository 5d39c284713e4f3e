import asyncio, json, os
from fastmcp.client.transports import StdioTransport
from pydantic_ai import Agent, DeferredToolRequests
from pydantic_ai.mcp import MCPToolset
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.providers.openai import OpenAIProvider

job = json.load(open("job.json"))
if "LAB_MCP_CONFIG" in os.environ:
    target = StdioTransport(**json.load(open(os.environ["LAB_MCP_CONFIG"]))["mcpServers"]["estate"])
else:
    target = job.get("mcp_url") or os.environ["LAB_MCP_URL"]
server = MCPToolset(target, init_timeout=60, read_timeout=job.get("timeout", 60))
toolset = server.approval_required() if job.get("asks") else server
Model = OpenAIChatModel if job.get("api") == "chat" else OpenAIResponsesModel
agent = Agent(
    Model(job["model"], provider=OpenAIProvider(base_url=job.get("base_url"))),
    toolsets=[toolset] if job.get("attached", True) else [],
    output_type=[str, DeferredToolRequests],
)


async def main():
    async with server:
        result = await agent.run(job["prompt"])
        if job.get("approves"):
            answers = result.output.build_results(approve_all=True)
            result = await agent.run(message_history=result.all_messages(), deferred_tool_results=answers)
        print(result.output)


asyncio.run(main())
