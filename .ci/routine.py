"""Restarts the service and rotates its log under load. No call and no event may be lost.

It runs where systemd has the shipped units, and where a server already logs to /var/log/supportkb.
"""

import gzip
import http.client
import json
import os
import subprocess
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from calling import call, wait_for

ROUNDS, CLIENTS = 20, 8
TOKEN = os.environ["SUPPORTKB_TOKEN"]
LOG = Path("/var/log/supportkb/calls.log")


def load(number: int, done: threading.Event) -> int:
    """Half of the clients keep their connection. None ever sends a call twice."""
    connection, calls = http.client.HTTPConnection("127.0.0.1:8700", timeout=60), 0
    while not done.is_set():
        assert call(connection, TOKEN, "get_article", article_id="kb-001")["id"] == "kb-001"
        calls += 1
        if number % 2:
            connection.close()
    return calls


def wait_for_calls() -> None:
    def logged() -> int:
        return LOG.read_text().count('"found"') if LOG.exists() else 0

    goal = logged() + 50
    wait_for(lambda: logged() >= goal)


def under_load() -> int:
    done = threading.Event()
    with ThreadPoolExecutor(CLIENTS) as pool:
        clients = [pool.submit(load, number, done) for number in range(CLIENTS)]
        try:
            for command in ROUNDS * [
                "logrotate --force --state /tmp/rotated /etc/units/logrotate.conf",
                "systemctl restart supportkb-http.service",
            ]:
                wait_for_calls()
                subprocess.run(command.split(), check=True)
            wait_for_calls()
        finally:
            done.set()
    return sum(client.result() for client in clients)


earlier = sum(json.loads(line)["event"] == "call" for line in LOG.read_text().splitlines())
answered = under_load()
subprocess.run(["systemctl", "stop", "supportkb-http.socket", "supportkb-http.service"], check=True)
files, runs = list(LOG.parent.iterdir()), defaultdict(list)
for file in files:
    content = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
    for event in map(json.loads, content.splitlines()):
        runs[event["run_id"]].append(event)
assert len(files) == len(runs) == ROUNDS + 1, (files, len(runs))
for events in runs.values():
    events.sort(key=lambda event: event["seq"])
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    assert events[-1]["event"] == "stop", events[-1]
logged = sum(event["event"] == "call" for events in runs.values() for event in events)
assert logged - earlier == answered, (logged, earlier, answered)
print(f"{answered} calls over {ROUNDS} restarts and {ROUNDS} rotations: none failed, all logged")
