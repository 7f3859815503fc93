"""Measures what one search of five hits shows a model, through a real server."""

import asyncio
import json
import re
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters

PROGRAMS, SHARED = map(Path, sys.argv[1:3])
POLICY = """version = 1
data.dir = {data}
tools.allow = ["search_articles", "get_article"]
limits = {{ calls_per_minute = 100000, max_reply_bytes = 1000000 }}
log = {{ sink = "file", path = "calls.log" }}
"""


def words(text: str) -> str:
    return " " + " ".join(re.findall(r"[^\W_]+", text.lower())) + " "


def holds(text: str, phrases: list[str]) -> bool:
    readings = words(text) + words(re.sub(r"\]\([^)]*\)", " ", text))
    return any(words(phrase) in readings for phrase in phrases)


async def call(client: Client, tool: str, **arguments: Any) -> Any:
    return (await client.call_tool(tool, arguments)).structured_content


async def trial(client: Client, question: Any) -> list[float]:
    reply = await call(client, "search_articles", query=question["question"], limit=5)
    right = [hit for hit in reply["result"] if hit["id"] in question["relevant"]]
    sections = [
        await call(client, "get_article", article_id=hit["id"], section_id=named["section_id"])
        for hit in right
        for named in (hit, *hit.get("also", []))
    ]
    return [
        100 * bool(right),
        100 * any(holds(section["body"], question["answer"]) for section in sections),
        100 * any(holds(hit["passage"], question["answer"]) for hit in right),
        len(json.dumps(reply, ensure_ascii=False, separators=(",", ":")).encode()),
    ]


def means(name: str, rows: list[list[float]]) -> list[float]:
    found = [statistics.mean(column) for column in zip(*rows, strict=True)]
    print("{:18}page {:.1f}, section {:.1f}, shown {:.1f}, {:.0f} bytes".format(name, *found))
    return found


async def measure(folder: Path, scratch: str) -> list[float]:
    policy = Path(scratch) / "policy.toml"
    policy.write_text(POLICY.format(data=json.dumps(str(folder / "data"))))
    program = str(PROGRAMS / "supportkb-server")
    questions = map(json.loads, (folder / "questions.jsonl").read_text().splitlines())
    async with Client(
        StdioServerParameters(command=program, args=["--policy", str(policy)])
    ) as client:
        return means(
            folder.name, [await trial(client, one) for one in questions if one["relevant"]]
        )


with tempfile.TemporaryDirectory() as scratch:
    folders = sorted(path.parent for path in SHARED.glob("pages/*/questions.jsonl"))
    page, section, shown, size = means(
        "mean", [asyncio.run(measure(one, scratch)) for one in folders]
    )
assert page >= 80 and section >= 75 and shown >= 61.5 and size <= 7000
