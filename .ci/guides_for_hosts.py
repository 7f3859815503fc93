"""guides_for_hosts.py PROGRAMS: run the commands of the operator's and the auditor's guides.

Each must exit as expected and print the lines shown under it, in order, where "…" stands for
anything. They run beside a private journald, on a loopback network of their own, with a scratch
folder for /etc/supportkb. Needs root.
"""

import os
import re
import socket
import subprocess
import sys
import tempfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from shutil import copytree

from calling import wait_for
from manual import Step, steps

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = Path(sys.argv[1]).resolve()
INSIDE = "--inside-namespaces"
HTTP, WEBSITE = ("127.0.0.1", 8700), ("127.0.0.1", 8800)

# What needs a real systemd or the package, and the script of CI that covers it. Those scripts start
# a unit and do not enable it, since their systemd never boots twice.
ELSEWHERE = {
    "apt install ./supportkb_*.deb": ".ci/debian; no step upgrades, as no older .deb exists",
    "chown -R supportkb-pull /etc/supportkb/data": ".ci/debian",
    "systemctl enable --now supportkb.socket": ".ci/units",
    "systemctl enable --now supportkb-http.socket": ".ci/units",
    "systemctl enable --now supportkb-keys.timer": ".ci/debian",
    "systemctl enable --now supportkb-pull.timer": ".ci/debian",
    "systemctl restart supportkb-http": ".ci/debian, through .ci/routine.py",
}
# The commands that the auditor's guide shows finding something.
EXIT_WITH_1 = ("supportkb policy diff ", "supportkb review --policy change/")


class Host:
    """A scratch machine, whose shell keeps its variables from one command to the next."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.etc = folder / "etc"
        self.policy = self.etc / "policy.toml"
        self.server: subprocess.Popen[bytes] | None = None
        self.environment = {"PATH": f"{PROGRAMS}:/usr/bin:/usr/sbin", "HOME": str(folder)}

    def localised(self, text: str) -> str:
        text = text.replace("https://help.example.org", "http://{}:{}".format(*WEBSITE))
        assert set(re.findall(r"://([^:/]*)", text)) <= {"127.0.0.1"}, f"not loopback: {text}"
        assert not re.search(r"/(etc(?!/supportkb)|var|run|usr)/", text), f"not scratch: {text}"
        return text.replace("/etc/supportkb", str(self.etc))

    def run(self, command: str, status: int = 0) -> str:
        assert not re.search(r"\b(apt|chown|systemctl)\b", command), f"not in ELSEWHERE: {command}"
        subprocess.run(["journalctl", "--sync"], check=True)
        script = f"trap 'env -0 >~/variables' EXIT\n{self.localised(command)}"
        done = subprocess.run(
            ["bash", "-a", "-o", "pipefail", "-c", script],
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )
        assert done.returncode == status, (command, done.returncode, done.stdout, done.stderr)
        variables = (self.folder / "variables").read_text().split("\0")[:-1]
        self.environment = dict(one.split("=", 1) for one in variables)
        return done.stdout

    def stop(self) -> None:
        if self.server:
            self.server.terminate()
            assert self.server.wait() == 0
            self.server = None

    def restart(self) -> None:
        """Stands in for supportkb-http.service."""
        self.stop()
        command = [
            "supportkb-server",
            "--policy",
            str(self.policy),
            "--http",
            "{}:{}".format(*HTTP),
        ]
        server = self.server = subprocess.Popen(command, env=self.environment)

        def listens() -> bool:
            assert server.poll() is None, "the server did not start"
            with socket.socket() as connection:
                return connection.connect_ex(HTTP) == 0

        wait_for(listens)

    def take(self, step: Step) -> None:
        if step.command in ELSEWHERE:
            print(f"not run: {step.command} (see {ELSEWHERE[step.command]})")
            if "supportkb-http" in step.command:
                self.restart()
            return
        printed = self.run(step.command, int(step.command.startswith(EXIT_WITH_1)))
        lines = iter(printed.splitlines())
        for shown in step.output:
            pattern = ".*".join(map(re.escape, shown.split("…")))
            is_printed = any(re.fullmatch(pattern, line) for line in lines)
            assert is_printed, f"`{step.command}` does not print {shown!r}:\n{printed}"

    def follow(self, page: Path) -> set[str]:
        """Takes each step, and adds each `toml` block to the policy where the page shows it."""
        rest, own = page.read_text(), steps(page)
        for step in own:
            before, rest = rest.split(f"\n$ {step.command}", 1)
            for block in re.findall(r"^```toml\n(.*?)^```$", before, re.DOTALL | re.MULTILINE):
                self.policy.write_text(self.policy.read_text() + self.localised(block))
            self.take(step)
        print(f"{page.name}: ok")
        return {step.command for step in own}


def operator(host: Host) -> None:
    website = host.folder / "website"
    website.mkdir()
    (website / "index.html").write_text("<h1>Parking</h1><p>Permits are at the desk.</p>")
    server = HTTPServer(WEBSITE, partial(SimpleHTTPRequestHandler, directory=website))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    copytree(ROOT / "data", host.folder / "articles")

    taken = host.follow(ROOT / "docs/operator.md")
    assert taken >= set(ELSEWHERE), f"no longer in the guide: {set(ELSEWHERE) - taken}"
    # The public can now read what was pulled, as the proxy would ask for it.
    call = '{"name":"get_article","arguments":{"article_id":"help/index"}}'
    assert "Permits are at the desk." in host.run(
        "curl -s http://127.0.0.1:8700/mcp -H 'Host: kb.example.org' -H 'X-Forwarded-For: 192.0.2.1'"
        " -H 'Content-Type: application/json' -H 'Accept: application/json, text/event-stream'"
        f""" -d '{{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{call}}}'"""
    )
    host.stop()


def auditor(host: Host) -> None:
    host.run("supportkb init /etc/supportkb")
    host.run("supportkb-agent --policy /etc/supportkb/policy.toml 'How do I download an invoice?'")
    copytree(host.etc, host.folder / "main")
    change = Path(copytree(host.etc, host.folder / "change"))
    looser = host.policy.read_text().replace("max_results = 5", "max_results = 10")
    (change / "policy.toml").write_text(looser)
    (change / "data/refunds.md").write_text("# Refunds\n\nRefunds take five days.\n")

    host.follow(ROOT / "docs/auditor.md")
    digest = host.run("supportkb policy explain | grep '^sha256:'")
    assert digest in host.run("journalctl -t supportkb | supportkb report | tail -1")


def proofs_exist() -> None:
    """Each test and script that the auditor's guide gives as a proof."""
    rows = re.findall(r"^\|.*\|(.*)\|$", (ROOT / "docs/auditor.md").read_text(), re.MULTILINE)
    names = re.findall(r"`([^`]+)`", "".join(rows))
    folders = [ROOT / name for name in ("src", "crates", "tests/e2e")]
    code = "".join(file.read_text() for folder in folders for file in folder.rglob("*.rs"))
    for name in set(names) - {"supportkb probe"}:
        exists = (ROOT / name.split()[0]).is_file() if "/" in name else f"fn {name}(" in code
        assert exists, f"the auditor's guide names {name}, which does not exist"
    assert len(names) > 50, names


if INSIDE not in sys.argv:
    proofs_exist()
    wrapper = str(ROOT / ".ci/with-journald")
    os.execv(wrapper, [wrapper, sys.executable, __file__, str(PROGRAMS), INSIDE])
subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
for guide in (operator, auditor):
    with tempfile.TemporaryDirectory() as scratch:
        guide(Host(Path(scratch)))
