"""Reads the server's events back from a real journald, then stops it. Run under with-journald."""

import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

PROGRAMS = Path(sys.argv[1])
# This is a private process namespace, so the only journald is the one started for this test.
JOURNALD = int(subprocess.check_output(["pgrep", "systemd-journal"]))


def journal(identifier: str = "supportkb") -> str:
    subprocess.run(["journalctl", "--sync"], check=True)
    return subprocess.check_output(["journalctl", "-o", "json", "-t", identifier], text=True)


def events_arrive_without_the_query() -> None:
    agent = [str(PROGRAMS / "supportkb-agent"), "mot de passe oublié zanzibar"]
    subprocess.run(agent, check=True, env={**os.environ, "RUST_LOG": "trace"})
    text = journal()
    entries = [json.loads(line) for line in text.splitlines()]
    assert "zanzibar" not in text
    assert [entry["EVENT"] for entry in entries] == ["start", "catalog", "call", "call", "stop"]
    assert (entries[2]["TOOL"], entries[2]["OUTCOME"]) == ("search_articles", "grounded")
    assert json.loads(entries[0]["MESSAGE"])["sandbox"]["landlock"]


class Server(subprocess.Popen[bytes]):
    def __init__(self, *arguments: str) -> None:
        command, pipe = [str(PROGRAMS / "supportkb-server"), *arguments], subprocess.PIPE
        super().__init__(command, stdin=pipe, stdout=pipe, env={**os.environ, "RUST_LOG": "trace"})

    def call(self, tool: str, **arguments: str) -> bytes:
        assert self.stdin and self.stdout
        meta: dict[str, Any] = {
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientCapabilities": {},
        }
        params = {"name": tool, "arguments": arguments, "_meta": meta}
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
        self.stdin.write(json.dumps(request).encode() + b"\n")
        self.stdin.flush()
        return self.stdout.readline()

    def kill_helper(self, number: int) -> None:
        helpers = subprocess.check_output(["pgrep", "--parent", str(self.pid)]).split()
        os.kill(int(helpers[number]), signal.SIGKILL)


def eventually(happened: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 60
    while not happened():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def stall_the_journal() -> list[socket.socket]:
    """Stops journald and fills its queue, which stays full while the senders are open."""
    os.kill(JOURNALD, signal.SIGSTOP)
    senders: list[socket.socket] = []
    while True:
        senders.append(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK))
        sent = 0
        with suppress(BlockingIOError):
            while True:
                sent += senders[-1].sendto(b"MESSAGE=filler\n", "/run/systemd/journal/socket")
        if not sent:
            return senders


def diagnostics_give_causes_hold_no_clients_text_and_delay_no_call(site: Path) -> None:
    (site / "data").mkdir()
    (site / "data/hours.md").write_text("# Hours\n\nNine to six.\n")
    (site / "policy.toml").write_text(
        'version = 1\ndata.dir = "data"\ntools.allow = ["search_articles", "get_article"]\n'
        'log = { sink = "file", path = "calls.log" }\nlimits.calls_per_minute = 100000\n'
    )
    policy = f"--policy={site}/policy.toml"
    with Server(policy) as server:
        for tool in ("search_articles", "get_article", "zanzibar"):
            server.call(tool, query="zanzibar", article_id="zanzibar")
        senders = stall_the_journal()
        server.kill_helper(1)
        (site / "data/new.md").write_text("# New\n\nFresh text.\n")
        eventually(lambda: b"Fresh text" in server.call("get_article", article_id="new"))
        with Server(policy) as second:
            assert b"Nine to six" in second.call("get_article", article_id="hours")
        os.kill(JOURNALD, signal.SIGCONT)
        for sender in senders:
            sender.close()
        server.kill_helper(0)
        (site / "data/new.md").write_text("# New\n\nOther text.\n")
        eventually(lambda: "supervisor_ended" in journal("supportkb-diagnostics"))
    entries = [json.loads(line) for line in journal("supportkb-diagnostics").splitlines()]
    found = [(entry["F_KIND"], entry["PRIORITY"]) for entry in entries]
    assert found == [("polling", "4"), ("supervisor_ended", "3")], entries
    assert "watches it has ended" in entries[0]["MESSAGE"]
    assert b"zanzibar" not in subprocess.check_output(["journalctl", "-o", "export"])


def calls_are_refused_without_the_journal() -> None:
    with Server() as server:

        def refused() -> bool:
            return b"audit log cannot be written" in server.call("get_article", article_id="kb-001")

        assert not refused()
        os.kill(JOURNALD, signal.SIGSTOP)
        assert any(refused() for _ in range(500)), "a stalled journal went unnoticed"
        os.kill(JOURNALD, signal.SIGCONT)
        assert "log_recovered" not in journal()
        assert any(not refused() for _ in range(500)), "the server did not recover"
        assert "log_recovered" in journal()
        os.kill(JOURNALD, signal.SIGKILL)
        assert any(refused() for _ in range(500)), "a dead journal went unnoticed"


events_arrive_without_the_query()
with tempfile.TemporaryDirectory() as scratch:
    diagnostics_give_causes_hold_no_clients_text_and_delay_no_call(Path(scratch))
calls_are_refused_without_the_journal()
print("journald: ok")
