"""Checks the connector profile with the official client, against the shapes that OpenAI describes.

The schemas are written from https://developers.openai.com/api/docs/mcp, and not from the server's.
"""

import asyncio
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

from jsonschema import validate  # type: ignore[import-untyped]
from mcp import Client, StdioServerParameters
from mcp.types import TextContent

STRING = {"type": "string"}
# Only a result with a link is cited.
LINK = {"type": "string", "pattern": "^https://."}


def exactly(required: dict[str, Any], **optional: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": required | optional,
        "required": list(required),
        "additionalProperties": False,
    }


# OpenAI names no `text` in a hit. It is the only key that this server adds.
HIT = exactly({"id": STRING, "title": STRING, "url": LINK}, text=STRING)
INPUTS = {"search": "query", "fetch": "id"}
RESULTS = {
    "search": exactly({"results": {"type": "array", "items": HIT}}),
    "fetch": exactly(
        {"id": STRING, "title": STRING, "text": STRING, "url": LINK},
        metadata={"type": "object", "additionalProperties": STRING},
    ),
}

POLICY = """version = 1
data = { dir = "data", url = "https://help.example.org/{path}" }
server = { name = "Example help", description = "Parking and refunds." }
tools = { profile = "connector", allow = ["search", "fetch", "cite", "report_answer"] }
log = { sink = "file", path = "calls.log" }
"""
REFUND = "A refund reaches your card within ten days."
PERMIT = "A visitor's parking permit lasts one afternoon."
RULES = [f"Rule {number} holds on every floor." for number in range(1500)]


async def call(client: Client, tool: str, argument: str) -> Any:
    result = await client.call_tool(tool, {INPUTS[tool]: argument})
    validate(result.structured_content, RESULTS[tool])
    (item,) = result.content
    assert isinstance(item, TextContent) and json.loads(item.text) == result.structured_content
    return result.structured_content


async def drive(client: Client) -> None:
    tools = {tool.name: tool for tool in (await client.list_tools()).tools}
    for name, argument in INPUTS.items():
        tool = tools[name]
        kinds = {key: own["type"] for key, own in tool.input_schema["properties"].items()}
        assert kinds == {argument: "string"} and tool.input_schema["required"] == [argument]
        assert tool.output_schema and tool.annotations and tool.annotations.read_only_hint
    assert await call(client, "search", "weather on Mars") == {"results": []}
    for query, expected, quote in (
        ("refund card", "refunds", REFUND),
        ("parking permit", "rules#parking", PERMIT),
    ):
        hit = (await call(client, "search", query))["results"][0]
        assert hit["id"] == expected and quote in (await call(client, "fetch", expected))["text"]
        cited = await client.call_tool("cite", {"id": expected, "quote": quote})
        assert cited.structured_content["status"] == "verified"
        reported = await client.call_tool("report_answer", {"id": expected, "outcome": "helped"})
        assert reported.structured_content == {"status": "recorded"}
    parts = [await call(client, "fetch", "rules")]
    while next_id := parts[-1]["metadata"].get("next_id"):
        parts.append(await call(client, "fetch", next_id))
    lines = {line for part in parts for line in part["text"].splitlines()}
    assert len(parts) > 1 and lines >= {*RULES, PERMIT}
    assert (await client.call_tool("fetch", {"id": "none"})).is_error


async def main(site: Path) -> None:
    program = Path(sys.argv[1]) / "supportkb-server"
    server = StdioServerParameters(command=str(program), args=["--policy", f"{site}/policy.toml"])
    for mode in ("auto", "legacy"):
        async with Client(server, mode=mode) as client:
            await drive(client)
            print(f"connector profile, {client.protocol_version}: ok")


with tempfile.TemporaryDirectory() as scratch:
    folder = Path(scratch)
    (folder / "data").mkdir()
    (folder / "policy.toml").write_text(POLICY)
    (folder / "data/refunds.md").write_text(f"# Refunds\n\n{REFUND}\n")
    blocks = ["# House rules", "## Floors", *RULES, "## Parking", PERMIT]
    (folder / "data/rules.md").write_text("\n\n".join(blocks))
    asyncio.run(main(folder))
