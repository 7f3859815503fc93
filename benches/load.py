"""64 clients at once, over HTTP on loopback."""

import http.client
import json
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import catalogue
from client import encoded, memory_mib

CLIENTS = 64
HEADERS = {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}


def run(command: list[str], seconds: int) -> dict[str, float]:
    """Any failed call stops the benchmark."""
    queries = catalogue.queries(500)[0]
    server = subprocess.Popen([*command, "--http=127.0.0.1:0"], stderr=subprocess.PIPE, text=True)
    assert server.stderr
    address, end = server.stderr.readline().split("/")[2], time.monotonic() + seconds

    def client(number: int) -> int:
        connection, calls = http.client.HTTPConnection(address), 0
        while time.monotonic() < end:
            query = queries[(number + calls) % len(queries)]
            params = {"name": "search_articles", "arguments": {"query": query}}
            connection.request("POST", "/mcp", encoded("tools/call", params), HEADERS)
            assert json.load(connection.getresponse())["result"]["structuredContent"]["result"]
            calls += 1
        return calls

    try:
        with ThreadPoolExecutor(CLIENTS) as pool:
            counts = pool.map(client, range(CLIENTS))
            time.sleep(seconds / 6)
            early = memory_mib(server.pid, "VmRSS")
            calls = sum(counts)
        late = memory_mib(server.pid, "VmRSS")
    finally:
        server.terminate()
        server.wait()
    return {
        "HTTP, calls a second": calls / seconds,
        "HTTP, memory early, MiB": early,
        "HTTP, memory at the end, MiB": late,
    }
