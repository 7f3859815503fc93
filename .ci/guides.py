"""Runs the commands of the README and of the support lead's guide, against a site on loopback.

A command must exit with 0, or as its comment says ("exits with 1"). Each line that the page shows
under it must be a whole line of what it prints, where "…" stands for any text. Where a page tells
its reader to save or to edit a file, the text comes from that page's own block.
"""

import http.client
import json
import os
import re
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from calling import send, wait_for
from manual import Step, steps

PROGRAMS = Path(sys.argv[1]).resolve()
ROOT = Path(__file__).resolve().parent.parent
NOT_RUN = {
    "cargo install --locked --path .": "the `package` step runs it",
    'cargo run -- --question "How do I change my billing address?"': "the `tests` step runs it",
    "cargo test": "the `tests` step runs it",
    "supportkb host-config chatgpt --url https://kb.example.org/mcp --no-token": (
        "it refuses a loopback address, which ChatGPT could not reach"
    ),
}
# Each article's name, title, question and answer.
ARTICLES = [
    ("refunds", "Refunds", "How do I get a refund?", "Open Billing, and choose Refund."),
    ("password", "Passwords", "How do I reset my password?", "Choose Forgot password."),
    ("team", "Your team", "How do I invite a colleague?", "Open Members, and enter an address."),
]
UNANSWERED = ["How do I redeem a voucher?", "my voucher has expired", "Can I offer a voucher?"]


class HelpCentre(BaseHTTPRequestHandler):
    """The articles, as a website and as Zendesk's API."""

    def do_GET(self) -> None:
        menu = "".join(f'<a href="/{name}/">{title}</a>' for name, title, _, _ in ARTICLES)
        replies = {"/": f"<html lang=en><title>Help</title><nav>{menu}</nav>"}
        listed = []
        for number, (name, title, question, answer) in enumerate(ARTICLES, 1):
            body = f"<h2 id=how>{question}</h2><p>{answer}</p>"
            page = f"<html lang=en><title>{title}</title><main><h1>{title}</h1>{body}</main>"
            replies[f"/{name}/"] = page
            link = f"http://{self.headers['Host']}/hc/en-us/articles/{number}"
            public = {"locale": "en-us", "draft": False, "user_segment_id": None}
            listed.append({"id": number, "title": title, "body": body, "html_url": link} | public)
        replies["/api/v2/help_center/locales"] = json.dumps({"locales": ["en-us"]})
        replies["/api/v2/help_center/en-us/articles.json"] = json.dumps({"articles": listed})
        path = self.path.partition("?")[0]
        reply = replies.get(path, "").encode()
        self.send_response(200 if reply else 404)
        self.send_header("Content-Type", "application/json" if "/api/" in path else "text/html")
        self.send_header("Content-Length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_: object) -> None:
        pass


class Reader:
    """Someone who follows one page, from an empty folder."""

    def __init__(self, page: Path, folder: Path, site: str) -> None:
        self.page, self.folder, self.site = page, folder, site
        self.environment = {"PATH": f"{PROGRAMS}:/usr/bin:/bin", "HOME": str(folder)}

    def local(self, text: str) -> str:
        return text.replace("https://help.example.org", self.site)

    def block(self, start: str) -> str:
        """The page's only block that starts so."""
        blocks = re.findall(r"^```\w+\n(.*?)^```$", self.page.read_text(), re.DOTALL | re.MULTILINE)
        [found] = [str(block) for block in blocks if block.startswith(start)]
        return found

    def save(self, name: str, start: str) -> None:
        (self.folder / name).write_text(self.block(start))

    def set_keys(self, name: str, start: str) -> None:
        """Changes each key that the policy has, and adds any other under its table."""
        policy = self.folder / name
        tables = re.split(r"(?m)^(?=\[)", policy.read_text())
        for wanted in self.block(start).split("\n\n"):
            header, *lines = wanted.splitlines()
            if not any(table.startswith(header) for table in tables):
                tables.append(f"\n{header}\n")
            [at] = [at for at, table in enumerate(tables) if table.lstrip().startswith(header)]
            keys = tuple(line.split()[0] + " = " for line in lines)
            kept = [line for line in tables[at].splitlines() if not line.startswith(keys)]
            tables[at] = "\n".join([*kept, *lines, ""])
        policy.write_text("".join(tables))

    def run(self, step: Step) -> None:
        command = self.local(step.command)
        for address in re.findall(r"\w+://\S+", command):
            assert address.startswith(self.site + "/"), f"{command} would leave loopback"
        if command.startswith("cd "):
            self.folder = (self.folder / command.removeprefix("cd ")).resolve(strict=True)
            return
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-c", command],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
            check=False,
        )
        said = re.search(r"#.* exits with (\d)", command)
        told = f"{self.page.name}: `{command}` exited with {done.returncode}:\n{done.stdout}"
        assert done.returncode == (int(said[1]) if said else 0), told
        for line in map(self.local, step.output):
            pattern = ".*".join(map(re.escape, line.split("…")))
            assert re.search(f"(?m)^{pattern}$", done.stdout), f"{told}\nIt lacks: {line}"

    def serve(self, step: Step) -> None:
        """Starts a server on a free port, and calls it as a hosted assistant's proxy would."""
        with socket.create_server(("127.0.0.1", 0)) as free:
            address = free.getsockname()
        command = step.command.replace(":8700", f":{address[1]}").split()
        assert f"127.0.0.1:{address[1]}" in command and not step.output, step
        with subprocess.Popen(command, cwd=self.folder, env=self.environment) as server:

            def listens() -> bool:
                assert server.poll() is None, f"`{step.command}` has ended"
                with socket.socket() as caller:
                    return caller.connect_ex(address) == 0

            try:
                wait_for(listens)
                connection = http.client.HTTPConnection("127.0.0.1", address[1], timeout=60)
                proxy = {"Host": "kb.example.org", "X-Forwarded-For": "192.0.2.1"}
                found = send(connection, proxy, "search", query="refund")["structuredContent"]
                assert found["results"][0]["url"].startswith(f"{self.site}/refunds/"), found
                connection.close()
            finally:
                server.terminate()


def write_articles(reader: Reader) -> None:
    (reader.folder / "my-articles").mkdir()
    for name, title, question, answer in ARTICLES:
        text = f"# {title}\n\n## {question}\n\n{answer}\n"
        (reader.folder / "my-articles" / f"{name}.md").write_text(text)


def let_a_week_pass(reader: Reader) -> None:
    for policy in ["policy.toml", "hosted.toml"]:
        reader.set_keys(policy, "[log]")
        reader.run(Step(f"supportkb check --policy {policy}"))
    for question in UNANSWERED:
        reader.run(Step(f'supportkb-agent "{question}"'))


# For each page, what its reader does by hand before the first command that holds these words.
PAGES: dict[str, dict[str, Callable[[Reader], None]]] = {
    "README.md": {},
    "docs/support-lead.md": {
        "cp -r my-articles": write_articles,
        "supportkb review": lambda reader: reader.save("data/hours.md", "# Opening hours"),
        "host-config claude-code": lambda reader: reader.set_keys("policy.toml", "[server]"),
        "supportkb-server": lambda reader: reader.set_keys("hosted.toml", "[tools]"),
        "supportkb pull": let_a_week_pass,
        "supportkb eval": lambda reader: reader.save("questions.jsonl", '{"question"'),
        "--baseline": lambda reader: reader.save("data/phrasings.toml", '"help/refunds"'),
    },
}


def follow(reader: Reader, by_hand: dict[str, Callable[[Reader], None]]) -> set[str]:
    """The commands that were not run."""
    left_out = set()
    for step in steps(reader.page):
        if step.command in NOT_RUN:
            print(f"not run, because {NOT_RUN[step.command]}: {step.command}")
            left_out.add(step.command)
            continue
        for words in [words for words in by_hand if words in step.command]:
            by_hand.pop(words)(reader)
        if step.command.startswith("supportkb-server "):
            reader.serve(step)
        else:
            reader.run(step)
        print(f"ran: {step.command}", flush=True)
    assert not by_hand, f"{reader.page.name} has no command with {list(by_hand)}"
    return left_out


def main() -> None:
    assert os.access(PROGRAMS / "supportkb", os.X_OK), f"{PROGRAMS} has no supportkb"
    unused = set(NOT_RUN)
    with ThreadingHTTPServer(("127.0.0.1", 0), HelpCentre) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        site = f"http://127.0.0.1:{server.server_port}"
        for page, by_hand in PAGES.items():
            with tempfile.TemporaryDirectory() as folder:
                unused -= follow(Reader(ROOT / page, Path(folder), site), dict(by_hand))
        server.shutdown()
    assert not unused, f"no page has these commands any more: {unused}"


main()
