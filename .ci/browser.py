"""Chromium calls the server through the shipped nginx example, from a listed origin and another."""

import base64
import hashlib
import http.server
import json
import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import Any

from proxy import PORTS, nginx, replica

PROGRAMS, NODE_MODULES, TOKEN = Path(sys.argv[1]), sys.argv[2], "a-token-for-this-check"
LISTED, OTHER = "http://localhost:9000", "http://127.0.0.1:9000"
POLICY = f"""data.dir = {json.dumps(str(Path("data").resolve()))}
    http.origins = ["{LISTED}"]
    clients = [{{ name = "page", token_sha256 = "{hashlib.sha256(TOKEN.encode()).hexdigest()}" }}]
    [oauth]
    issuer = "https://localhost/login"
    resource = "https://localhost/mcp"
    jwks_file = "keys/jwks.json"
    roles = [{{ name = "support" }}]"""
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --ignore-certificate-errors"""
SCRIPT = subprocess.check_output(
    ["esbuild", "--bundle", "--format=esm", "--log-level=error", ".ci/browser_page.mjs"],
    env={**os.environ, "NODE_PATH": NODE_MODULES},
)
reports = queue.Queue[Any]()


class Page(http.server.BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        is_script = self.path == "/page.js"
        self.send_response_only(200)
        self.send_header("Content-Type", "text/javascript" if is_script else "text/html")
        self.end_headers()
        self.wfile.write(SCRIPT if is_script else b'<script type="module" src="page.js"></script>')

    def do_POST(self) -> None:
        report = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response_only(204)
        self.end_headers()
        reports.put(report)


def visit(origin: str, profile: Path) -> Any:
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    flags = [*FLAGS.split(), *as_root, f"--user-data-dir={profile}"]
    command = ["chromium", *flags, f"{origin}/#{TOKEN}"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL, start_new_session=True) as browser:
        try:
            return reports.get(timeout=120)
        finally:
            os.killpg(browser.pid, signal.SIGKILL)


def main(folder: Path) -> None:
    # Nobody signs in here, so any key will do.
    modulus = base64.urlsafe_b64encode(b"\xff" * 258).decode()
    keys = {"keys": [{"kty": "RSA", "n": modulus, "e": "AQAB"}]}
    (folder / "keys").mkdir()
    (folder / "keys/jwks.json").write_text(json.dumps(keys))
    _servers = [replica(PROGRAMS, folder, port, POLICY) for port in PORTS]
    nginx(folder, {"rate=100r/s": "rate=1r/m", "burst=200 delay=100": "burst=60 nodelay"})
    pages = http.server.ThreadingHTTPServer(("127.0.0.1", 9000), Page)
    threading.Thread(target=pages.serve_forever, daemon=True).start()

    seen = visit(OTHER, folder / "other")
    assert "Protected Resource Metadata" in seen.pop("metadata")
    assert set(seen.values()) == {"TypeError: Failed to fetch"}, seen
    seen = visit(LISTED, folder / "listed")
    metadata = "https://localhost/.well-known/oauth-protected-resource/mcp"
    assert seen == {
        "search": "kb-002",
        "stateless": "kb-001",
        "challenge": [401, f'Bearer resource_metadata="{metadata}"'],
        "metadata": ["https://localhost/login"],
        "flood": [429, "1"],
    }, seen
    assert "client: 127." not in (folder / "errors.log").read_text()
    print("browser: ok")


with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
    main(Path(scratch))
