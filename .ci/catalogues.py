"""Asks real catalogues the questions whose answers must never change."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

PROGRAMS, SHARED = map(Path, sys.argv[1:3])
MARS = "Quel temps fera-t-il demain sur Mars ?"


def policy_for(data: Path, folder: str) -> Path:
    policy = Path(folder) / f"{data.name}.toml"
    shipped = Path("policy.toml").read_text()
    policy.write_text(shipped.replace('dir = "data"', f"dir = {json.dumps(str(data))}"))
    return policy


def ask(policy: Path, question: str) -> Any:
    command = [str(PROGRAMS / "supportkb-agent"), "--policy", str(policy), question]
    return json.loads(subprocess.check_output(command, stderr=subprocess.DEVNULL))


def labour_law(folder: str) -> None:
    policy = policy_for(SHARED / "eval/fr-travail", folder)
    answer = ask(policy, "Quelle est la durée de la période d'essai ?")
    assert answer["title"] == "La période d’essai", answer
    assert answer["citation"]["source"] == "knowledge.json" and "durée" in answer["answer"]
    assert ask(policy, MARS)["status"] == "insufficient_context"


with tempfile.TemporaryDirectory() as scratch:
    labour_law(scratch)
print("real catalogues: ok")
