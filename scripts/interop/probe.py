"""Usage: probe.py CLIENT TARGET... Prints as JSON what one Python client saw of the lab. checks.ts judges it."""

import asyncio
import json
import os
import sys
from contextlib import asynccontextmanager
from functools import partial


async def main(kind: str, target: list[str]) -> None:
    connect = {"mcp1": mcp1, "mcp2": mcp2, "mcp2-legacy": partial(mcp2, mode="legacy"), "fastmcp": fastmcp}[kind]
    async with connect(target) as (client, revision):
        seen = {
            "revision": revision,
            "tools": await wire(client.list_tools()),
            "call": await wire(client.call_tool("find_municipalities", {"query": "Yokohama"})),
            "empty": await wire(client.call_tool("find_stations", {"municipality_code": "横浜"})),
            "nullable": await wire(client.call_tool("search_bug_db", {"keyword": "coupon"})),
            "union": await wire(client.call_tool("generate_test_data", {"entity": "order", "count": 1})),
            "badArgument": await wire(client.call_tool("find_stations", {})),
            "unknownTool": await wire(client.call_tool("find_station", {})),
            "resources": await wire(client.list_resources()),
            "resource": await wire(client.read_resource("test-plan-template://v1")),
            "unknownResource": await wire(client.read_resource("test-plan-template://v2")),
            "prompts": await wire(client.list_prompts()),
            "prompt": await wire(client.get_prompt("triage_failure", {"case_id": "TC-002"})),
        }
    print(json.dumps(seen))


async def wire(request) -> dict:
    """The result under the protocol's field names, or the JSON-RPC error. Any other exception ends the probe."""
    from mcp.shared import exceptions

    rpc_error = getattr(exceptions, "MCPError", None) or exceptions.McpError
    try:
        return (await request).model_dump(mode="json", by_alias=True)
    except rpc_error as error:
        return {"error": error.error.model_dump(mode="json")}


def is_url(target: list[str]) -> bool:
    return target[0].startswith("http://")


def stdio(target: list[str]):
    from mcp import StdioServerParameters

    return StdioServerParameters(command=target[0], args=target[1:], env=dict(os.environ))


@asynccontextmanager
async def mcp1(target: list[str]):
    from mcp import ClientSession
    from mcp.client.stdio import stdio_client
    from mcp.client.streamable_http import streamable_http_client

    transport = streamable_http_client(target[0]) if is_url(target) else stdio_client(stdio(target))
    async with transport as (read, write, *_), ClientSession(read, write) as session:
        yield session, (await session.initialize()).protocolVersion


@asynccontextmanager
async def mcp2(target: list[str], mode: str = "auto"):
    from mcp import Client

    async with Client(target[0] if is_url(target) else stdio(target), mode=mode) as client:
        yield client, client.protocol_version


@asynccontextmanager
async def fastmcp(target: list[str]):
    from types import SimpleNamespace

    from fastmcp import Client
    from fastmcp.client.transports import StdioTransport

    transport = target[0] if is_url(target) else StdioTransport(target[0], target[1:], dict(os.environ), keep_alive=False)
    async with Client(transport) as client:
        # The methods without this suffix unwrap results into FastMCP's own types.
        names = ["list_tools", "call_tool", "list_resources", "read_resource", "list_prompts", "get_prompt"]
        yield SimpleNamespace(**{name: getattr(client, f"{name}_mcp") for name in names}), client.protocol_version


asyncio.run(main(sys.argv[1], sys.argv[2:]))
