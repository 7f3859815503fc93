"""A full log disk, and input past each stated limit under a memory cap. Needs root."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

PROGRAMS, CAP = Path(sys.argv[1]), 512 << 20


def run(program: str, folder: Path, *arguments: str) -> str:
    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))

    command = [str(PROGRAMS / program), f"--policy={folder}/policy.toml", *arguments]
    ran = subprocess.run(command, preexec_fn=cap, capture_output=True, text=True, check=False)
    assert ran.returncode in (0, 1, 2), ran
    return ran.stdout + ran.stderr


def limits(folder: Path) -> None:
    data = folder / "data"
    with (data / "huge.csv").open("w") as huge:
        huge.truncate(513 << 20)
    with zipfile.ZipFile(data / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as bomb:
        bomb.writestr("xl/workbook.xml", bytes(513 << 20))
    files = {
        "many.json": json.dumps([0] * 2_000_001),
        "many.jsonl": "0\n" * 2_000_001,
        "many.csv": "Question,Answer\n" + "a,b\n" * 2_000_001,
        "deep.html": "<div>" * 1_000_000,
        "deep.json": '[{"title":' + "[" * 200 + "]" * 200 + "}]",
        "deep.md": "---\na: " + "[" * 100 + "]" * 100 + "\n---\nText",
        "front.md": "---\n" + "a: b\n" * 300_000 + "---\nText",
        "title.txt": "word " * 300 + "\nText",
    }
    for name, content in files.items():
        (data / name).write_text(content)
    report = run("supportkb", folder, "check")
    assert "13 articles are served" in report, report
    for name in ("huge.csv", "bomb.xlsx", *files):
        assert report.count(f"fault: {name}:") == 1, report
        (data / name).unlink()


def unreadable_file(folder: Path) -> None:
    """An index that root built must not serve a file that the server's user cannot read."""
    folder.chmod(0o755)
    (folder / "data/knowledge.json").chmod(0o600)
    run("supportkb", folder, "index")
    agent = shutil.copy(PROGRAMS / "supportkb-agent", folder)
    reply = subprocess.check_output([agent, "VPN lent"], cwd=folder, user=65534, group=65534)
    assert b"insufficient_context" in reply and "kb-002" in run(
        "supportkb-agent", folder, "VPN lent"
    )


def unreadable_folder(folder: Path) -> None:
    """Root reads anything, so the server runs as another user."""
    server = shutil.copy(PROGRAMS / "supportkb-server", folder)
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [server],
        cwd=folder,
        user=65534,
        group=65534,
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        text=True,
    ) as running:
        assert running.stdin and running.stderr
        next(line for line in running.stderr if '"catalog"' in line)
        for mode, event in (
            (0o000, "cannot be read"),
            (0o755, '"catalog"'),
            (0o744, "cannot be read"),
        ):
            (folder / "data").chmod(mode)
            next(line for line in running.stderr if event in line)
    (folder / "data").chmod(0o755)


def children(process: int) -> list[str]:
    """The oldest comes first."""
    return Path(f"/proc/{process}/task/{process}/children").read_text().split()


def descriptors(process: str) -> list[str]:
    held = (Path(os.path.realpath(file)).name for file in Path(f"/proc/{process}/fd").iterdir())
    return sorted(name.partition(":[")[0] for name in held)


def helpers_hold_nothing_else(folder: Path) -> None:
    """Only root can look into a process that cannot be dumped."""
    command, pipe = [str(PROGRAMS / "supportkb-server")], subprocess.PIPE
    with subprocess.Popen(command, cwd=folder, stdin=pipe, stderr=pipe, text=True) as server:
        assert server.stderr
        next(line for line in server.stderr if '"catalog"' in line)
        supervisor, notifier = children(server.pid)
        assert descriptors(supervisor) == ["pipe", "pipe"], descriptors(supervisor)
        # The notifier starts late, and has folders open while it sets its watches. `data` is the
        # handle of its Landlock rule.
        for _ in range(200):
            if (held := descriptors(notifier)) == ["anon_inode:inotify", "data", "pipe"]:
                return
            time.sleep(0.1)
        raise AssertionError(held)


def full_disk(folder: Path) -> None:
    policy, logs = folder / "policy.toml", folder / "logs"
    policy.write_text(policy.read_text().replace('"auto"', '"file"\npath = "logs/calls.log"\n'))
    logs.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4k", "tmpfs", str(logs)], check=True)
    try:
        replies = [run("supportkb-agent", folder, "VPN lent") for _ in range(6)]
        logged = (logs / "calls.log").read_text().count('"outcome":"found"')
    finally:
        subprocess.run(["umount", str(logs)], check=True)
    assert 0 < sum("kb-002" in reply for reply in replies) <= logged, replies
    assert "audit log cannot be written" in replies[-1], replies[-1]


with tempfile.TemporaryDirectory() as scratch:
    subprocess.run([PROGRAMS / "supportkb", "init", scratch], check=True, capture_output=True)
    limits(Path(scratch))
    unreadable_file(Path(scratch))
    signal.alarm(120)
    unreadable_folder(Path(scratch))
    helpers_hold_nothing_else(Path(scratch))
    full_disk(Path(scratch))
print("limits: ok")
