"""Times whole servers over stdio in one run. See docs/internals/performance.md."""

import argparse
import importlib
import json
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import catalogue
import load
from client import Server, busy_seconds, cpu_seconds, memories_mib, memory_mib

ALONE = "search without MCP, median ms"
Figures = dict[str, float]
Search = Callable[[str], dict[str, Any]]


def search_articles(query: str) -> dict[str, Any]:
    return {"name": "search_articles", "arguments": {"query": query}}


def search_qmd(query: str) -> dict[str, Any]:
    arguments = {"searches": [{"type": "lex", "query": query}], "rerank": False, "limit": 3}
    return {"name": "query", "arguments": arguments}


def measure(
    start: Callable[[], Server],
    search: Search,
    calls: int,
    long: bool,
    length: int = 200,
    idle: int = 1,
) -> Figures:
    keywords, questions = catalogue.queries(calls, length)
    handshakes, starts = [], []
    for _ in range(9):
        began = time.perf_counter()
        server = start()
        handshakes.append(1000 * (time.perf_counter() - began))
        server.timed("tools/call", search(keywords[0]))
        starts.append(1000 * (time.perf_counter() - began))
        private = max(memories_mib(server.process.pid, "RssAnon"))
        server.close()
    figures = {
        "spawn to handshake, ms": statistics.median(handshakes),
        "spawn to first result, ms": statistics.median(starts),
        "private memory by then, MiB": private,
    }
    server = start()
    for name, queries in (("search", keywords), ("long question", questions * long)):
        timed = [server.timed("tools/call", search(query)) for query in queries]
        # A search that finds nothing would be fast for the wrong reason. Among a million articles,
        # the odd question made of common words rightly has no hit.
        empty = sum(not any(result["structuredContent"].values()) for _, result in timed)
        assert empty <= len(timed) // 100, f"{name}: {empty} of {len(timed)} found nothing"
        if times := sorted(elapsed for elapsed, _ in timed):
            figures[f"{name}, median ms"] = statistics.median(times)
            figures[f"{name}, p99 ms"] = times[len(times) * 99 // 100]
            own = (f"a{at:07}" in str(result) for at, (_, result) in enumerate(timed))
            figures[f"{name}, % listing its article"] = 100 * sum(own) / len(timed)
    figures["ping, median ms"] = statistics.median(server.timed("ping", {})[0] for _ in range(200))
    figures["peak memory, largest process, MiB"] = max(memories_mib(server.process.pid))
    figures["peak memory, all processes, MiB"] = memory_mib(server.process.pid)
    figures["private memory at the end, MiB"] = max(memories_mib(server.process.pid, "RssAnon"))
    before = busy_seconds(server.process.pid)
    time.sleep(idle)
    figures["idle, % of a core"] = 100 * (busy_seconds(server.process.pid) - before) / idle
    server.close()
    return figures


def supportkb(folder: Path, options: argparse.Namespace) -> Figures:
    policy = Path("policy.toml").read_text().replace("= 600 ", "= 100000000 ")
    policy = policy.replace('lock = "articles"', f'lock = "{options.lock}"')
    policy = policy.replace('sink = "auto"', 'sink = "file"\npath = "calls.log"\n')
    if options.model:
        policy = policy.replace('"bm25"', f'"hybrid"\nmodel = {json.dumps(options.model)}\n')
    (folder / "policy.toml").write_text(policy + load.POLICY)
    flag = f"--policy={folder}/policy.toml"
    command = [f"{options.programs}/supportkb-server", flag]
    approve = [f"{options.programs}/supportkb", "approve", "--all", flag]
    if options.lock != "off":
        cpu_seconds(approve)
    figures = {"index, CPU s": cpu_seconds([f"{options.programs}/supportkb", "index", flag])}
    figures["index, MiB"] = (folder / "data/.supportkb.index").stat().st_size / 2**20
    figures |= measure(
        lambda: Server(command),
        search_articles,
        500,
        long=True,
        length=options.words,
        idle=options.idle,
    )
    events = map(json.loads, (folder / "calls.log").read_text().splitlines())
    durations = [event["duration_us"] for event in events if event["event"] == "call"]
    figures[ALONE] = statistics.median(durations[-1000:-500]) / 1000

    server = Server(command)
    server.timed("tools/call", search_articles("zebra"))
    began = time.perf_counter()
    (folder / "data/new.md").write_text("# Zebra\n\nStripes.\n")
    if options.lock != "off":
        cpu_seconds(approve)
    while "Stripes" not in str(server.timed("tools/call", search_articles("zebra"))[1]):
        time.sleep(0.01)
    figures["a new file shows, ms"] = 1000 * (time.perf_counter() - began)
    figures["peak memory after that, MiB"] = max(memories_mib(server.process.pid))
    server.close()
    (folder / "data/new.md").unlink()
    return figures | (load.run(command, options.http) if options.http else {})


def qmd(folder: Path, scratch: Path, program: str) -> Figures:
    home = {**os.environ, "HOME": str(scratch / "home")}
    built = cpu_seconds([program, "collection", "add", f"{folder}/data", "--name", "kb"], home)
    figures = measure(lambda: Server([program, "mcp"], home), search_qmd, 500, long=False)
    return {"index, CPU s": built} | figures


def tantivy(folder: Path, count: int, length: int) -> Figures:
    """The library in this process: BM25 over titles and bodies, and the three best as stored."""
    library = importlib.import_module("tantivy")
    schema = library.SchemaBuilder()
    for field in ("id", "title", "body"):
        schema.add_text_field(field, stored=True, tokenizer_name="en_stem")
    folder.mkdir()
    index = library.Index(schema.build(), path=str(folder))
    writer = index.writer(num_threads=1)
    for article in catalogue.articles(count, length):
        writer.add_document(
            library.Document(**{key: article[key] for key in ("id", "title", "body")})
        )
    writer.commit()
    writer.wait_merging_threads()
    index.reload()
    searcher, times, listed = index.searcher(), [], 0
    for at, query in enumerate(catalogue.queries(500, length)[0]):
        began = time.perf_counter()
        hits = searcher.search(index.parse_query(query, ["title", "body"]), 3, count=False).hits
        found = [searcher.doc(address)["id"][0] for _, address in hits]
        times.append(1000 * (time.perf_counter() - began))
        listed += f"a{at:07}" in found
    return {ALONE: statistics.median(times), "search, % listing its article": listed / 5}


def reference(folder: Path, source: str, count: int) -> Figures:
    for name in ("src", "data"):
        (folder / name).mkdir(parents=True)
    (folder / "data/knowledge.json").write_text(json.dumps(list(catalogue.articles(count))))
    command = [sys.executable, str(shutil.copy(source, folder / "src/server.py"))]
    return measure(lambda: Server(command), search_articles, 10, long=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", default="target/release")
    parser.add_argument("--articles", type=int, default=10_000)
    parser.add_argument("--per-file", type=int, default=1, help="more than 1 writes JSON Lines")
    parser.add_argument("--words", type=int, default=200, help="in each article's body")
    parser.add_argument("--lock", default="off", help="the policy's data.lock")
    parser.add_argument("--qmd", default=shutil.which("qmd"), help="qmd's executable")
    parser.add_argument("--tantivy", action="store_true", help="needs its Python package")
    parser.add_argument("--idle", type=int, default=2, metavar="SECONDS", help="to watch it idle")
    parser.add_argument("--reference", help="the Python server's server.py")
    parser.add_argument("--model", help="time the hybrid ranker, with the model in this folder")
    parser.add_argument("--http", type=int, metavar="SECONDS", help="also load it over HTTP")
    parser.add_argument("--keep", metavar="DIR", help="keep the catalogue and its vectors there")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, peers = Path(options.keep or scratch).resolve(), {}
        if not (folder / "data").exists():
            catalogue.write(folder / "data", options.articles, options.per_file, options.words)
        own = supportkb(folder, options)
        if options.qmd and (options.per_file, options.words) == (1, 200):
            peers["qmd"] = qmd(folder, Path(scratch), options.qmd)
        if options.tantivy:
            peers["tantivy"] = tantivy(Path(scratch) / "tantivy", options.articles, options.words)
        if options.reference and options.words == 200:
            peers["reference"] = reference(
                Path(scratch) / "python", options.reference, options.articles
            )
    print(f"{options.articles} articles; peers: {', '.join(peers) or 'none was given'}")
    for name, value in own.items():
        beside = (
            f"   {peer} {figures[name]:.2f} ({figures[name] / max(value, 1e-9):.1f} times)"
            for peer, figures in peers.items()
            if name in figures
        )
        print(f"{name:40}{value:10.2f}{''.join(beside)}")


main()
