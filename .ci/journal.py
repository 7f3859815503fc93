"""Reads the server's events back from a real journald, then stops it. Run under with-journald."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any

PROGRAMS = Path(sys.argv[1])


def journal() -> str:
    subprocess.run(["journalctl", "--sync"], check=True)
    return subprocess.check_output(["journalctl", "-o", "json", "-t", "supportkb"], text=True)


def events_arrive_without_the_query() -> None:
    agent = [str(PROGRAMS / "supportkb-agent"), "mot de passe oublié zanzibar"]
    subprocess.run(agent, check=True, env={**os.environ, "RUST_LOG": "trace"})
    text = journal()
    entries = [json.loads(line) for line in text.splitlines()]
    assert "zanzibar" not in text
    assert [entry["EVENT"] for entry in entries] == ["start", "catalog", "call", "call", "stop"]
    assert (entries[2]["TOOL"], entries[2]["OUTCOME"]) == ("search_articles", "grounded")
    assert json.loads(entries[0]["MESSAGE"])["sandbox"]["landlock"]


def calls_are_refused_without_the_journal() -> None:
    # This is a private process namespace, so the only journald is the one started for this test.
    journald = int(subprocess.check_output(["pgrep", "systemd-journal"]))
    pipe = subprocess.PIPE
    with subprocess.Popen(PROGRAMS / "supportkb-server", stdin=pipe, stdout=pipe) as server:

        def refused() -> bool:
            assert server.stdin and server.stdout
            meta: dict[str, Any] = {
                "io.modelcontextprotocol/protocolVersion": "2026-07-28",
                "io.modelcontextprotocol/clientCapabilities": {},
            }
            params = {"name": "get_article", "arguments": {"article_id": "kb-001"}, "_meta": meta}
            request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
            server.stdin.write(json.dumps(request).encode() + b"\n")
            server.stdin.flush()
            return b"audit log cannot be written" in server.stdout.readline()

        assert not refused()
        os.kill(journald, signal.SIGSTOP)
        assert any(refused() for _ in range(500)), "a stalled journal went unnoticed"
        os.kill(journald, signal.SIGCONT)
        assert "log_recovered" not in journal()
        assert any(not refused() for _ in range(500)), "the server did not recover"
        assert "log_recovered" in journal()
        os.kill(journald, signal.SIGKILL)
        assert any(refused() for _ in range(500)), "a dead journal went unnoticed"


events_arrive_without_the_query()
calls_are_refused_without_the_journal()
print("journald: ok")
