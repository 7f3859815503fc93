"""A seeded catalogue: about 200 words an article, from a Zipf vocabulary of 50,000."""

import itertools
import json
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

SYLLABLES = [first + second for first in "bcdfglmnprstv" for second in "aeiou"]
FUNCTION_WORDS = ["the", "of", "and", "to", "a", "in", "is", "for", "on", "with"]
Article = dict[str, Any]


def articles(count: int, length: int = 200) -> Iterator[Article]:
    seeded = random.Random(1)
    words = dict.fromkeys(FUNCTION_WORDS)
    while len(words) < 50_000:
        words["".join(seeded.choices(SYLLABLES, k=seeded.randint(2, 4)))] = None
    vocabulary = list(words)
    zipf = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    for number in range(count):
        drawn = seeded.choices(vocabulary, cum_weights=zipf, k=6 + length)
        sentences = (" ".join(drawn[at : at + 20]).capitalize() for at in range(6, len(drawn), 20))
        title, body = " ".join(drawn[:6]).capitalize(), ". ".join(sentences) + "."
        yield {"id": f"a{number:07}", "title": title, "summary": "", "body": body, "tags": []}


def write(folder: Path, count: int, per_file: int, length: int) -> None:
    """One Markdown file an article, or JSON Lines with many."""
    source = articles(count, length)
    for number in range(0, count, per_file):
        batch = list(itertools.islice(source, per_file))
        path = folder / str(number // (1000 * per_file)) / batch[0]["id"]
        path.parent.mkdir(parents=True, exist_ok=True)
        if per_file == 1:
            path.with_suffix(".md").write_text(f"# {batch[0]['title']}\n\n{batch[0]['body']}\n")
        else:
            path.with_suffix(".jsonl").write_text("\n".join(map(json.dumps, batch)))


def queries(count: int, length: int = 200) -> tuple[list[str], list[str]]:
    """Three words of one article, which every peer can find; and questions of about 25 words."""
    seeded, keywords, questions = random.Random(2), [], []
    for article in articles(count, length):
        words = article["body"].lower().replace(".", "").split()
        telling = sorted(set(words) - set(FUNCTION_WORDS))
        keywords.append(" ".join(seeded.sample(telling, min(3, len(telling)))))
        questions.append(f"Hello, how can I {' '.join(words[:60][-20:])}, please?")
    return keywords, questions
