"""A bare MCP client, so that a timing holds little but the server."""

import json
import os
import subprocess
import time
from pathlib import Path
from typing import Any

HELLO = {
    "protocolVersion": "2025-11-25",
    "capabilities": {},
    "clientInfo": {"name": "bench", "version": "1"},
}


def encoded(method: str, params: Any) -> bytes:
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()


def family(process: int) -> list[Path]:
    """The folders in /proc of a process and of all that it has started."""
    folder = Path(f"/proc/{process}")
    children = (folder / f"task/{process}/children").read_text().split()
    return [folder, *(one for child in children for one in family(int(child)))]


def memories_mib(process: int, field: str = "VmHWM") -> list[float]:
    lines = (line for one in family(process) for line in (one / "status").read_text().splitlines())
    return [int(line.split()[1]) / 1024 for line in lines if line.startswith(field)]


def memory_mib(process: int, field: str = "VmHWM") -> float:
    """Of a process and its children. A page that they share counts once for each of them."""
    return sum(memories_mib(process, field))


def busy_seconds(process: int) -> float:
    """The processor time so far of a process, its threads and its children."""
    tasks = (task for one in family(process) for task in one.glob("task/*/schedstat"))
    return sum(int(task.read_text().split()[0]) for task in tasks) / 1e9


def cpu_seconds(command: list[str], environment: dict[str, str] | None = None) -> float:
    before = os.times()
    subprocess.run(command, env=environment, check=True, capture_output=True)
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


class Server:
    def __init__(self, command: list[str], environment: dict[str, str] | None = None) -> None:
        pipe, nowhere = subprocess.PIPE, subprocess.DEVNULL
        self.process = subprocess.Popen(
            command, stdin=pipe, stdout=pipe, stderr=nowhere, env=environment
        )
        assert self.process.stdin and self.process.stdout
        self.input, self.output = self.process.stdin, self.process.stdout
        self.timed("initialize", HELLO)
        self.input.write(b'{"jsonrpc":"2.0","method":"notifications/initialized"}\n')

    def timed(self, method: str, params: Any) -> tuple[float, Any]:
        """The milliseconds that a request takes, and its result."""
        request = encoded(method, params) + b"\n"
        start = time.perf_counter()
        self.input.write(request)
        self.input.flush()
        line = self.output.readline()
        elapsed = 1000 * (time.perf_counter() - start)
        result = json.loads(line)["result"]
        assert not result.get("isError"), result
        return elapsed, result

    def close(self) -> None:
        self.input.close()
        self.process.wait()
