"""sites.py PROGRAMS: build a site with each real generator, and check how its pages are served."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from typing import Any

NAME = "Zephyr Helpdesk"
ADDRESS = "https://help.example.org/"
TOPICS = ["refunds", "invoices", "parcels", "passwords", "devices", "exports"]
POLICY = f"""version = 1
[data]
dir = "data"
url = "{ADDRESS}{{path}}"
[tools]
allow = ["search_articles", "get_article"]
[log]
sink = "file"
path = "calls.log"
"""
WARNING = "Never give your password to a caller."
HUGO_LAYOUT = """<!DOCTYPE html><html lang="en"><title>{{ .Title }} | {{ site.Title }}</title>
<div class="q1"><h1><a href="/">{{ site.Title }}</a></h1></div>
<div class="q2"><p>We use cookies to count visits.</p><button>Accept</button></div>
<div class="q3"><div class="q4">{{ range site.RegularPages }}
<div><a href="{{ .RelPermalink }}">{{ .Title }}</a></div>{{ end }}</div>
<div class="q5"><div class="q6"><a href="/">Home</a> › {{ .Title }}</div>
<h1>{{ .Title }}</h1>{{ .TableOfContents }}{{ .Content }}
<div class="q7">Was this helpful? <button>Yes</button> <button>No</button></div>
<div class="q8">{{ with .Prev }}<a href="{{ .RelPermalink }}">Older: {{ .Title }}</a>{{ end }}
{{ with .Next }}<a href="{{ .RelPermalink }}">Newer: {{ .Title }}</a>{{ end }}</div></div></div>
<div class="q9">Zephyr Limited is registered in Wales.</div></html>"""

# Each page's title and Markdown, by its name.
Pages = dict[str, tuple[str, str]]


def pages() -> Pages:
    """They repeat a heading, a paragraph and a warning, all of which must stay."""
    written = {"index": ("Welcome aboard", "Choose a subject, or write to our team.\n")}
    for topic in TOPICS:
        written[topic] = (
            f"Managing {topic}",
            (
                f"WARNING\n\n## Prerequisites\n\nYou need an account with the owner's role.\n\n"
                f"## Listing {topic}\n\nOpen the menu and choose {topic} to see them all.\n\n"
                f"1. Filter the {topic} by date.\n2. Press Enter.\n\n```sh\nzctl list {topic}\n```\n\n"
                f"## Qu'en est-il des délais ?\n\nOld {topic} are kept for two years.\n\n"
                f"### Limits\n\n- Small plans hold fifty {topic}.\n- Large plans hold more.\n\n"
                f"### Limits\n\nAsk us before you import many {topic}.\n"
            ),
        )
    return written


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def run(folder: Path, *command: str, stdin: str = "") -> str:
    done = subprocess.run(
        command, cwd=folder, input=stdin, capture_output=True, encoding="utf-8", check=False
    )
    assert done.returncode == 0, f"{command}: {done.stdout}{done.stderr}"
    return done.stdout


def write_pages(folder: Path, warning: str, head: str = "# {}\n\n") -> None:
    for name, (title, text) in pages().items():
        write(folder / f"{name}.md", head.format(title) + text.replace("WARNING", warning))


def mkdocs(root: Path) -> None:
    write_pages(root / "docs", f"!!! warning\n\n    {WARNING}")
    features = ["navigation.footer", "content.action.edit", "content.code.copy"]
    ratings = [{"icon": "material/check", "name": "Helpful", "data": 1, "note": "Thanks!"}]
    feedback = {"title": "Was this page helpful?", "ratings": ratings}
    settings = {
        "site_name": NAME,
        "site_url": ADDRESS,
        "site_dir": "built",
        "repo_url": "https://code.example.org/help",
        "edit_uri": "edit/",
        "copyright": "Zephyr Limited",
        "theme": {"name": "material", "features": features},
        "markdown_extensions": ["admonition", {"toc": {"permalink": True}}],
        "extra": {
            "consent": {"title": "Cookies", "description": "We count visits."},
            "analytics": {"provider": "google", "property": "none", "feedback": feedback},
        },
    }
    write(root / "mkdocs.yml", json.dumps(settings))
    run(root, "mkdocs", "build", "--quiet")


def sphinx(root: Path) -> None:
    write_pages(root / "docs", f"```{{warning}}\n{WARNING}\n```")
    with (root / "docs/index.md").open("a") as index:
        index.write("\n```{toctree}\n:hidden:\n" + "\n".join(TOPICS) + "\n```\n")
    options = "html_theme_options = {'show_relbars': True}"
    write(root / "docs/conf.py", f"project = {NAME!r}\nextensions = ['myst_parser']\n{options}")
    run(root, "sphinx-build", "--quiet", "docs", "built")


def hugo(root: Path) -> None:
    """Its layout has no landmark, and its classes mean nothing."""
    write_pages(root / "content", f"> {WARNING}", "---\ntitle: {}\n---\n")
    (root / "content/index.md").rename(root / "content/_index.md")
    write(
        root / "content/_index.md",
        (root / "content/_index.md").read_text().replace("---\n", "---\naliases: [/old]\n", 1),
    )
    for kind in ("single", "list"):
        write(root / f"layouts/_default/{kind}.html", HUGO_LAYOUT)
    settings = {"baseURL": ADDRESS, "title": NAME, "disableKinds": ["taxonomy", "term"]}
    write(root / "hugo.json", json.dumps(settings))
    run(root, "hugo", "--destination", "built")


def vitepress(root: Path) -> None:
    write_pages(root, f"::: warning\n{WARNING}\n:::")
    theme = {
        "sidebar": [{"text": title, "link": f"/{name}"} for name, (title, _) in pages().items()],
        "editLink": {"pattern": "https://code.example.org/:path"},
        "footer": {"copyright": "Zephyr Limited"},
    }
    settings = {"title": NAME, "outDir": "built", "themeConfig": theme}
    write(root / ".vitepress/config.mjs", f"export default {json.dumps(settings)}")
    # The pages import Vue, which is installed beside VitePress.
    (root / "node_modules").symlink_to(Path(shutil.which("vitepress") or "").parents[1])
    run(root, "vitepress", "build")


def copy(built: Path, home: Path) -> None:
    """Gets a built site into the data folder of `home`."""
    write(home / "policy.toml", POLICY)
    shutil.copytree(built, home / "data")


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


def pull(programs: Path, built: Path, home: Path) -> None:
    """The same through `pull`, from a server on loopback, with every link checked against it."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=str(built)))
    Thread(target=server.serve_forever, daemon=True).start()
    source = f'[[sources]]\nname = "help"\nkind = "website"\nurl = "http://127.0.0.1:{server.server_port}/"\n'
    write(home / "policy.toml", POLICY + source + 'exclude = ["genindex.html"]\n')
    for command in (["pull"], ["check", "--links"]):
        print(" ", run(home, str(programs / "supportkb"), *command).splitlines()[-1])
    server.shutdown()


def call(programs: Path, home: Path, tool: str, calls: list[dict[str, str]]) -> list[Any]:
    client = {"name": "sites", "version": "0"}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    messages: list[dict[str, Any]] = [
        {"id": 0, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
    ]
    for number, arguments in enumerate(calls, 1):
        params = {"name": tool, "arguments": arguments}
        messages.append({"id": number, "method": "tools/call", "params": params})
    lines = "".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)
    replies = run(home, str(programs / "supportkb-server"), stdin=lines).splitlines()[1:]
    return [json.loads(reply)["result"]["structuredContent"] for reply in replies]


def words(text: str) -> Counter[str]:
    """Signs count too, unless they are Markdown's own."""
    text = re.sub(r"(?m)^#+ |^```\w*", "", text)
    return Counter(re.findall(r"\w+|[^\w\s.,'’?>-]", text.lower()))


def faults(programs: Path, built: Path, home: Path) -> Iterator[str]:
    report = json.loads(run(home, str(programs / "supportkb"), "check", "--json"))
    calls = [{"article_id": article["id"]} for article in report["articles"]]
    served = {article["title"]: article for article in call(programs, home, "get_article", calls)}
    titles = sorted(article["title"] for article in report["articles"])
    if titles != sorted(title for title, _ in pages().values()):
        yield f"the titles are {titles}"
    total = lost = frame = anchors = 0
    for name, (title, text) in pages().items():
        article = served.get(title, {"body": "", "sections": []})
        written, found = words(text.replace("WARNING", WARNING)), words(article["body"])
        # A generator labels the warning's box.
        extra = found - written - Counter(["warning"])
        total += written.total()
        lost += (written - found).total()
        frame += extra.total()
        if extra:
            yield f"{name} serves {list(extra)}"
        (file,) = [*built.glob(f"{name}.html"), *built.glob(f"{name}/index.html")]
        ids = re.findall(r' id="([^"]+)"', file.read_text(encoding="utf-8"))
        anchors += len(article["sections"])
        yield from (f"{name} has no #{s['id']}" for s in article["sections"] if s["id"] not in ids)
    print(f"  {total - lost} of {total} words, {frame} of the frame, {anchors} anchors")
    if lost > total / 100:
        yield f"{lost} words are lost"


def main() -> None:
    programs, failed = Path(sys.argv[1]).resolve(), False
    generators: list[Callable[[Path], None]] = [mkdocs, sphinx, hugo, vitepress]
    for generator in generators:
        with tempfile.TemporaryDirectory() as folder:
            source, homes = Path(folder, "source"), [Path(folder, "copied"), Path(folder, "pulled")]
            print(generator.__name__, flush=True)
            generator(source)
            copy(source / "built", homes[0])
            pull(programs, source / "built", homes[1])
            for fault in (
                one for home in homes for one in faults(programs, source / "built", home)
            ):
                print(f"  {fault}")
                failed = True
    sys.exit(failed)


if __name__ == "__main__":
    main()
