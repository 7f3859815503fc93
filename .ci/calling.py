"""What the checks that load a server over HTTP have in common."""

import http.client
import json
import time
from collections.abc import Callable
from typing import Any


def send(
    connection: http.client.HTTPConnection, headers: dict[str, str], tool: str, **arguments: str
) -> Any:
    """The tool's whole result."""
    params = {"name": tool, "arguments": arguments}
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params}
    usual = {"Accept": "application/json, text/event-stream", "Content-Type": "application/json"}
    connection.request("POST", "/mcp", json.dumps(request), usual | headers)
    return json.load(connection.getresponse())["result"]


def call(connection: http.client.HTTPConnection, token: str, tool: str, **arguments: str) -> Any:
    """The tool's structured result."""
    headers = {"Authorization": f"Bearer {token}"}
    return send(connection, headers, tool, **arguments)["structuredContent"]


def wait_for(happened: Callable[[], bool]) -> None:
    deadline = time.monotonic() + 60
    while not happened():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
