"""Usage: oauth.py URL. Logs in with the Python SDK's own OAuth client, and makes three calls. oauth.ts judges the trace."""

import asyncio
import sys
from importlib.metadata import version
from urllib.parse import parse_qsl, urlsplit

from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import OAuthClientMetadata

IS_FIRST = version("mcp").startswith("1.")
if IS_FIRST:
    import httpx
else:
    import httpx2 as httpx


class User:
    """Keeps what the client is given, and reads the redirect in place of a browser."""

    tokens = client = answer = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client

    async def visit(self, url: str) -> None:
        async with httpx.AsyncClient() as browser:
            self.answer = dict(parse_qsl(urlsplit((await browser.get(url)).headers["location"]).query))

    async def come_back(self):
        if IS_FIRST:
            return self.answer["code"], self.answer["state"]
        from mcp.shared.auth import AuthorizationCodeResult

        return AuthorizationCodeResult(**self.answer)


async def main(url: str) -> None:
    user = User()
    metadata = OAuthClientMetadata(redirect_uris=["http://127.0.0.1:9/callback"])
    async with httpx.AsyncClient(auth=OAuthClientProvider(url, metadata, user, user.visit, user.come_back)) as http:
        transport = streamable_http_client(url, http_client=http)
        if IS_FIRST:
            from mcp import ClientSession

            async with transport as (read, write, _), ClientSession(read, write) as session:
                await session.initialize()
                await call(session)
        else:
            from mcp import Client

            async with Client(transport) as client:
                await call(client)


async def call(client) -> None:
    await client.list_tools()
    for query in ["Yokohama", "Osaka", "Kyoto"]:
        await client.call_tool("find_municipalities", {"query": query})


asyncio.run(main(sys.argv[1]))
