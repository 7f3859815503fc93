"""Replays questions against help centres that have lost five much-asked pages.

A lost page stands out if one of the report's first ten topics holds two or more of its questions,
and they are at least a third of that topic.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

PROGRAMS, SHARED = map(Path, sys.argv[1:3])
# Both word lists hold one of the first two names in lower case.
SIGNED = "{}\nHeather Marguerite Quillfeather, zorana@postbox.example, 7731905, +44 7700 900123"
PRIVATE = "(?i)heather|marguerite|quillfeather|zorana|postbox|7731905|900123"
# The set, its word list, and how many of its most asked pages are passed over.
TRIALS = [
    ("en-plausible", "american-english", 0),
    ("en-plausible", "american-english", 5),
    ("fr-travail-pages", "french", 0),
    ("fr-travail-pages", "french", 5),
    ("fr-alwaysdata", "french", 0),
]
# For each word list, a word that no page holds, and four questions that share only it.
NEW_SUBJECTS = {
    "american-english": (
        "voucher",
        "How do I redeem a {}?|my {} has expired|Can I offer a {} to a friend?|request a new {}",
    ),
    "french": (
        "parapluie",
        "Où est mon {} ?|{} abîmé à la livraison|Comment renvoyer un {} ?|je n'ai pas reçu le {}",
    ),
}


def report(site: Path, *arguments: str) -> Any:
    command = [str(PROGRAMS / "supportkb"), "report", "--json", *arguments]
    return json.loads(subprocess.check_output(command, cwd=site, stderr=subprocess.DEVNULL))


def replay(site: Path, questions: list[str]) -> list[Any]:
    """The event of each question that was ever asked there."""
    meta = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    program, pipe = PROGRAMS / "supportkb-server", subprocess.PIPE
    with subprocess.Popen([program], cwd=site, stdin=pipe, stdout=pipe, text=True) as server:
        assert server.stdin and server.stdout
        for at, question in enumerate(questions):
            params = {"name": "search_articles", "arguments": {"query": question}, "_meta": meta}
            request = {"jsonrpc": "2.0", "id": at, "method": "tools/call", "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
            server.stdout.readline()
    events = map(json.loads, (site / "calls.log").read_text().splitlines())
    return [event for event in events if event["event"] == "call"]


def topic_of(site: Path, own: list[Any]) -> Any:
    """Given these events again as the period before, the report counts them in each topic."""
    earlier = {"run_id": "earlier", "time": (datetime.now(UTC) - timedelta(days=10)).isoformat()}
    (site / "earlier.log").write_text("".join(json.dumps(one | earlier) + "\n" for one in own))
    topics = report(site, "--since", "7d", "earlier.log", "calls.log")["to_write"][:10]
    mostly_own = (one for one in topics if one["before"] >= max(2, one["count"] / 3))
    return next((one for one in mostly_own if one["words"]), None)


def standing_out(site: Path, name: str, word_list: str, passed_over: int) -> int:
    lines = (SHARED / "pages" / name / "questions.jsonl").read_text().splitlines()
    questions = [json.loads(line) for line in lines]
    pages = [next(iter(one["relevant"]), None) for one in questions]
    lost = Counter(filter(None, pages)).most_common()[passed_over : passed_over + 5]
    shutil.copytree(SHARED / "pages" / name / "data", site / "data", copy_function=shutil.copyfile)
    for page, _ in lost:
        next((site / "data").glob(f"{page}.md*")).unlink()
    policy = Path("policy.toml").read_text().replace('lock = "articles"', 'lock = "off"')
    policy = policy.replace('sink = "auto"', 'sink = "file"\npath = "calls.log"')
    words = f'query = "catalog_words"\ndictionary = "/usr/share/dict/{word_list}"'
    (site / "policy.toml").write_text(policy.replace('query = "fingerprint"', words))

    events = replay(site, [SIGNED.format(one["question"]) for one in questions])
    assert report(site, "--html", "report.html")["calls"] == len(questions)
    kept = (site / "calls.log").read_text() + (site / "report.html").read_text()
    assert not re.search(PRIVATE, kept)
    found = 0
    for page, asked in lost:
        topic = topic_of(site, [one for one, own in zip(events, pages, strict=True) if own == page])
        shown = topic and f"{topic['subject']} ({topic['before']} of {topic['count']} searches)"
        print(f"  {page}, asked {asked} times: {shown or 'no topic'}")
        found += topic is not None
    print(f"{name}, after its first {passed_over} pages: {found} of 5 stand out", flush=True)

    word, wordings = NEW_SUBJECTS[word_list]
    replay(site, [SIGNED.format(one.format(word)) for one in wordings.split("|")])
    names = [topic["words"][:1] for topic in report(site)["to_write"]]
    assert [word] in names, names
    print(f'  a new subject, "{word}", names topic {names.index([word]) + 1}')
    return found


total = 0
for trial in TRIALS:
    with tempfile.TemporaryDirectory() as scratch:
        total += standing_out(Path(scratch), *trial)
# Which searches go unanswered moves with the ranker, and one trial alone moves by two either way.
assert total >= 6, f"only {total} lost pages stand out"
