"""Replicas behind the shipped nginx example. Use it under .ci/isolated, which ends them."""

import http.client
import ssl
import subprocess
from pathlib import Path

PORTS = (8701, 8702)
# For checks whose load comes from one address.
NO_RATE_LIMIT = {"rate=100r/s": "rate=100000r/s"}


def replica(
    programs: Path, folder: Path, port: int, keys: str, host: str = "127.0.0.1"
) -> subprocess.Popen[bytes]:
    """It logs to PORT.log in the folder."""
    policy = folder / f"{port}.toml"
    policy.write_text(f"""version = 1
        tools.allow = ["search_articles", "get_article"]
        log = {{ sink = "file", path = "{port}.log" }}
        {keys}""")
    command = [str(programs / "supportkb-server"), f"--policy={policy}", f"--http={host}:{port}"]
    server = subprocess.Popen(command, stderr=subprocess.PIPE)
    assert server.stderr and b"Listening" in server.stderr.readline()
    return server


def nginx(folder: Path, changes: dict[str, str]) -> None:
    """Its certificate is signed by an authority of its own, which the clients then trust."""
    request = "openssl req -x509 -newkey rsa:2048 -nodes "
    authority = "-subj /CN=authority -keyout ca.key -out ca.pem"
    leaf = "-subj /CN=localhost -keyout key.pem -out certificate.pem -CA ca.pem -CAkey ca.key"
    leaf += " -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE"
    for arguments in (authority, leaf):
        subprocess.run((request + arguments).split(), cwd=folder, check=True, capture_output=True)
    example = Path("deploy/nginx.conf").read_text()
    for old, new in {"/etc/ssl/supportkb": str(folder), **changes}.items():
        assert old in example, old
        example = example.replace(old, new)
    settings = f"pid {folder}/pid; events {{}} http {{ access_log {folder}/access.log; {example} }}"
    (folder / "nginx.conf").write_text(settings)
    command = ["nginx", "-e", f"{folder}/errors.log", "-c", f"{folder}/nginx.conf"]
    subprocess.run(command, check=True)


def connect(folder: Path, source: str = "127.0.0.1") -> http.client.HTTPSConnection:
    trust = ssl.create_default_context(cafile=folder / "ca.pem")
    return http.client.HTTPSConnection("localhost", context=trust, source_address=(source, 0))
