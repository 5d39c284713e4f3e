import asyncio, json, os
from agents import Agent, Runner, set_default_openai_api, set_default_openai_client, set_tracing_disabled
from agents.mcp import MCPServerStdio, MCPServerStreamableHttp
from openai import AsyncOpenAI

job = json.load(open("job.json"))
set_tracing_disabled(True)
set_default_openai_client(AsyncOpenAI(base_url=job.get("base_url")), use_for_tracing=False)
if job.get("api") == "chat":
    set_default_openai_api("chat_completions")
options = {"client_session_timeout_seconds": job.get("timeout", 60), "require_approval": job.get("require_approval")}
if "LAB_MCP_CONFIG" in os.environ:
    server = MCPServerStdio(json.load(open(os.environ["LAB_MCP_CONFIG"]))["mcpServers"]["estate"], **options)
else:
    server = MCPServerStreamableHttp({"url": job.get("mcp_url") or os.environ["LAB_MCP_URL"]}, **options)


async def main():
    async with server:
        agent = Agent(name="agent", model=job["model"], mcp_servers=[server] if job.get("attached", True) else [])
        print((await Runner.run(agent, job["prompt"])).final_output)


asyncio.run(main())
