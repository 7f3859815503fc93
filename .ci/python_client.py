"""Drives the server with the official Python client, which validates replies against schemas."""

import asyncio
import sys
from pathlib import Path

from mcp import Client, StdioServerParameters


def server(policy: str) -> StdioServerParameters:
    program = Path(sys.argv[1]) / "supportkb-server"
    return StdioServerParameters(command=str(program), args=["--policy", policy])


async def support(client: Client) -> None:
    listed = await client.list_tools()
    assert {tool.name for tool in listed.tools} == {"search_articles", "get_article"}
    question = "Je ne peux plus me connecter à mon compte"
    found = await client.call_tool("search_articles", {"query": question, "limit": 3})
    first = found.structured_content["result"][0]
    assert (first["id"], first["grounded"]) == ("kb-001", True)
    read = await client.call_tool("get_article", {"article_id": first["id"]})
    assert "trente minutes" in read.structured_content["body"]
    absent = await client.call_tool("get_article", {"article_id": "kb-999"})
    assert absent.structured_content == {"status": "not_found", "article_id": "kb-999"}
    refused = await client.call_tool("search_articles", {"query": "a" * 1001})
    assert refused.is_error


async def main() -> None:
    for mode in ("auto", "legacy"):
        async with Client(server("policy.toml"), mode=mode) as client:
            await support(client)
            print(f"support profile, {client.protocol_version}: ok")


asyncio.run(main())
