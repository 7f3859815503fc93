"""Two replicas behind the shipped nginx example, with one stopped under load. No call may fail."""

import hashlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from calling import call, wait_for
from proxy import NO_RATE_LIMIT, PORTS, connect, nginx, replica

PROGRAMS, TOKEN = Path(sys.argv[1]), "a-token-for-this-check"
POLICY = f"""data.dir = {json.dumps(str(Path("data").resolve()))}
    [[clients]]
    name = "load"
    token_sha256 = "{hashlib.sha256(TOKEN.encode()).hexdigest()}"
    calls_per_minute = 1000000"""


def load(folder: Path, done: threading.Event) -> int:
    connection, calls = connect(folder), 0
    while not done.is_set():
        found = call(connection, TOKEN, "search_articles", query="mot de passe oublié")
        assert found["result"][0]["id"] == "kb-001"
        calls += 1
    return calls


def main(folder: Path) -> None:
    def served(port: int) -> int:
        return (folder / f"{port}.log").read_text().count('"grounded"')

    def serves_more(port: int) -> None:
        goal = served(port) + 200
        wait_for(lambda: served(port) > goal)

    first, second = (replica(PROGRAMS, folder, port, POLICY) for port in PORTS)
    nginx(folder, NO_RATE_LIMIT)
    done = threading.Event()
    with ThreadPoolExecutor(8) as pool:
        clients = [pool.submit(load, folder, done) for _ in range(8)]
        try:
            serves_more(8701)
            first.send_signal(signal.SIGTERM)
            assert first.wait() == 0
            serves_more(8702)
            first = replica(PROGRAMS, folder, 8701, POLICY)
            serves_more(8701)
            second.kill()
            serves_more(8701)
        finally:
            done.set()
    print(f"{sum(client.result() for client in clients)} calls through nginx, none failed")
    agent = [str(PROGRAMS / "supportkb-agent"), "--url", "https://localhost/mcp", "VPN lent"]
    settings = {"SUPPORTKB_TOKEN": TOKEN, "SSL_CERT_FILE": str(folder / "ca.pem")}
    assert b"kb-002" in subprocess.check_output(agent, env={**os.environ, **settings})


with tempfile.TemporaryDirectory() as scratch:
    main(Path(scratch))
