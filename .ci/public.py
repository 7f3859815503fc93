"""A public help centre behind the shipped nginx example: one address floods, another is calm."""

import http.client
import itertools
import json
import statistics
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from calling import send, wait_for
from proxy import NO_RATE_LIMIT, PORTS, connect, nginx, replica

PROGRAMS, QUOTA = Path(sys.argv[1]), 60
FLOODER, CALM, DIRECT = "127.0.0.22", "127.0.0.33", "127.0.0.44"
POLICY = f"""data = {{ dir = "data", audiences = ["public", "staff"] }}
    limits.calls_per_minute = {QUOTA}
    http = {{ allow_anonymous = true, proxies = ["127.0.0.1"] }}"""


def search(connection: http.client.HTTPConnection, query: str, claimed: str = "") -> str:
    """The ids that are found, or the refusal."""
    headers = {"X-Forwarded-For": claimed} if claimed else {}
    result = send(connection, headers, "search_articles", query=query)
    if result.get("isError"):
        return str(result["content"][0]["text"]).split(" of ")[0]
    return json.dumps([hit["id"] for hit in result["structuredContent"]["result"]])


def flood(folder: Path, done: threading.Event) -> Counter[str]:
    """It claims to be the calm caller, the proxy, and ever new addresses."""
    connection, replies = connect(folder, FLOODER), Counter[str]()
    for count in itertools.takewhile(lambda _: not done.is_set(), itertools.count()):
        claimed = [CALM, "127.0.0.1", f"2001:db8:{count % 65536:x}::1"][count % 3]
        replies[search(connection, "VPN", claimed)] += 1
    return replies


def main(folder: Path) -> None:
    def logs() -> str:
        return "".join(log.read_text() for log in folder.glob("*.log"))

    (folder / "data").mkdir()
    (folder / "data/vpn.md").write_text("# The VPN is slow\n\nRestart the client.")
    (folder / "data/pay.md").write_text("---\naudience: staff\n---\n# Payroll\n\nMonthly.")
    # With its proxy named, a server may listen beyond loopback.
    _servers = [replica(PROGRAMS, folder, port, POLICY, "0.0.0.0") for port in PORTS]
    nginx(folder, NO_RATE_LIMIT)
    done, calm, times, start = threading.Event(), connect(folder, CALM), [], time.monotonic()
    with ThreadPoolExecutor(8) as pool:
        flooders = [pool.submit(flood, folder, done) for _ in range(8)]
        try:
            wait_for(lambda: logs().count("rate_limited") > 1000)
            for _ in range(QUOTA - 1):
                before = time.monotonic()
                assert search(calm, "VPN") == '["vpn"]'
                times.append(time.monotonic() - before)
            assert search(calm, "Payroll") == "[]"
        finally:
            done.set()
    replies = sum((flooder.result() for flooder in flooders), Counter[str]())
    served, refused = replies.pop('["vpn"]'), replies.pop("Over the rate limit")
    minutes = 1 + (time.monotonic() - start) // 60
    assert QUOTA <= served <= QUOTA * len(PORTS) * minutes and not replies, (served, replies)

    # Past the proxy, the header is not believed.
    direct = http.client.HTTPConnection("127.0.0.1", PORTS[0], source_address=(DIRECT, 0))
    said = [search(direct, "VPN", f"192.0.2.{count}") for count in range(QUOTA + 1)]
    assert said == ['["vpn"]'] * QUOTA + ["Over the rate limit"], said

    for address in (FLOODER, CALM, DIRECT, "2001:db8", "192.0.2."):
        assert address not in logs(), address
    print(
        f"The flooder had {served} calls served and {refused} refused. The calm address had all "
        f"{QUOTA} served, in a median of {statistics.median(times) * 1000:.0f} ms"
    )


with tempfile.TemporaryDirectory() as scratch:
    main(Path(scratch))
