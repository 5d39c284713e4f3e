import asyncio, json, os
from datetime import timedelta
from langchain.agents import create_agent
from langchain_mcp_adapters.client import MultiServerMCPClient
from langchain_openai import ChatOpenAI

job = json.load(open("job.json"))
if "LAB_MCP_CONFIG" in os.environ:
    server = {"transport": "stdio", **json.load(open(os.environ["LAB_MCP_CONFIG"]))["mcpServers"]["estate"]}
else:
    server = {"transport": "streamable_http", "url": job.get("mcp_url") or os.environ["LAB_MCP_URL"]}
server["session_kwargs"] = {"read_timeout_seconds": timedelta(seconds=job.get("timeout", 60))}


async def main():
    tools = await MultiServerMCPClient({"estate": server}).get_tools()
    for tool in tools:
        tool.return_direct = job.get("return_direct", False)
    model = ChatOpenAI(model=job["model"], base_url=job.get("base_url"), use_responses_api=job.get("api") == "responses")
    agent = create_agent(model, tools if job.get("attached", True) else [])
    print((await agent.ainvoke({"messages": [("user", job["prompt"])]}))["messages"][-1].content)


asyncio.run(main())
