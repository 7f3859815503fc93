"""Replays real questions against a help centre that has lost its five most asked pages."""

import json
import math
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

PROGRAMS, SHARED = map(Path, sys.argv[1:3])
SET = SHARED / "pages/en-plausible"
PLANTED = "{}\nZorana Quillfeather, zorana.quillfeather@postbox.example, 7731905, +44 7700 900123"


def supportkb(site: Path, *arguments: str) -> Any:
    command = [str(PROGRAMS / "supportkb"), "--json", *arguments]
    return json.loads(subprocess.check_output(command, cwd=site, stderr=subprocess.DEVNULL))


def replay(site: Path, questions: list[str]) -> None:
    hello = {
        "protocolVersion": "2025-11-25",
        "capabilities": {},
        "clientInfo": {"name": "replay", "version": "1"},
    }
    calls = [{"name": "search_articles", "arguments": {"query": one}} for one in questions]
    requests = [("initialize", hello)] + [("tools/call", call) for call in calls]
    lines = "".join(
        json.dumps({"jsonrpc": "2.0", "id": at, "method": method, "params": params}) + "\n"
        for at, (method, params) in enumerate(requests)
    )
    server = [PROGRAMS / "supportkb-server"]
    subprocess.run(server, input=lines.encode(), cwd=site, check=True, capture_output=True)


def words(text: str) -> list[str]:
    return re.findall("[a-z]{3,}", text.lower())


def telling_words(page: Path) -> set[str]:
    """The ten words that set a page apart from the others, by tf-idf."""
    pages = [set(words(other.read_text())) for other in (SET / "data").rglob("*.md*")]
    weights = {
        word: count * math.log(len(pages) / sum(word in other for other in pages))
        for word, count in Counter(words(page.read_text())).items()
    }
    return set(sorted(weights, key=lambda word: (-weights[word], word))[:10])


def main(site: Path) -> None:
    questions = [json.loads(line) for line in (SET / "questions.jsonl").read_text().splitlines()]
    asked = Counter(one["relevant"][0] for one in questions if one["relevant"])
    shutil.copytree(SET / "data", site / "data", copy_function=shutil.copyfile)
    gone = [next((site / "data").glob(f"{name}.md*")) for name, _ in asked.most_common(5)]
    signs = {page.stem: telling_words(page) for page in gone}
    for page in gone:
        page.unlink()
    policy = (
        Path("policy.toml").read_text().replace('query = "fingerprint"', 'query = "catalog_words"')
    )
    policy = policy.replace('sink = "auto"', 'sink = "file"\npath = "calls.log"')
    (site / "policy.toml").write_text(policy.replace('lock = "articles"', 'lock = "off"'))
    replay(site, [PLANTED.format(one["question"]) for one in questions])
    report = supportkb(site, "report", "--html", "report.html")
    assert report["calls"] == len(questions)

    kept = (site / "calls.log").read_text() + (site / "report.html").read_text()
    assert not re.search("(?i)zorana|quillfeather|postbox|7731905|900123", kept)
    entries = [
        set(entry["words"] + words(" ".join(article["title"] for article in entry["articles"])))
        for entry in report["to_write"][:10]
    ]
    shown = {name: max((own & one for one in entries), key=len) for name, own in signs.items()}
    for name, found in shown.items():
        print(f"{name}: {', '.join(sorted(found))}")
    assert any(len(found) >= 3 for found in shown.values())


with tempfile.TemporaryDirectory() as scratch:
    main(Path(scratch))
