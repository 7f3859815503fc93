"""Runs the manual's rsync command on a data folder that has an index and a pulled source."""

import json
import re
import shlex
import subprocess
import sys
import tempfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

PROGRAM = Path(sys.argv[1]) / "supportkb"
MANUAL = Path("docs/operator.md").read_text().replace("\\\n", "")
[COMMAND] = re.findall(r"^\$ (rsync .*) /etc/supportkb/data/$", MANUAL, re.MULTILINE)


def main(folder: Path) -> None:
    def supportkb(*arguments: str) -> bytes:
        return subprocess.check_output([PROGRAM, *arguments], cwd=folder / "kb")

    data, website, articles = folder / "kb/data", folder / "website", folder / "articles"
    for one in (data, website, articles):
        one.mkdir(parents=True)
    (website / "index.html").write_text("<title>Refunds</title><h1>Refunds</h1><p>Ask us.</p>")
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=website))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    (folder / "kb/policy.toml").write_text(
        'version = 1\ndata = { dir = "data", lock = "articles" }\ntools.allow = []\n[[sources]]\n'
        f'name = "help"\nkind = "website"\nurl = "http://127.0.0.1:{server.server_port}/"\n'
    )
    for name in ("hours", "retired"):
        (data / f"{name}.md").write_text(f"# {name}\n\nThe old text.\n")
    (data / "phrasings.toml").write_text('hours = ["When are you open?"]\n')
    for arguments in (["pull"], ["approve", "--all"], ["index"]):
        supportkb(*arguments)
    before = set(data.rglob("*"))

    (articles / "hours.md").write_text("# hours\n\nNine to six, every day.\n")
    subprocess.run([*shlex.split(COMMAND), f"{data}/"], cwd=folder, check=True)
    assert before - set(data.rglob("*")) == {data / "retired.md"}
    served = json.loads(supportkb("check", "--json"))["articles"]
    assert [article["title"] for article in served] == ["Refunds", "hours"], served
    assert b"Nine to six" in supportkb("show", "hours")


with tempfile.TemporaryDirectory() as scratch:
    main(Path(scratch))
print("rsync: ok")
