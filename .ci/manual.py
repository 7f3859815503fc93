"""Read the `console` blocks of a page of the manual, so that CI runs what a reader would type."""

import re
from dataclasses import dataclass, field
from pathlib import Path

BLOCK = re.compile(r"^( *)```console\n(.*?)^\1```$", re.DOTALL | re.MULTILINE)


@dataclass
class Step:
    """A command as a shell takes it, comment included, and the lines shown under it."""

    command: str
    output: list[str] = field(default_factory=list)


def steps(page: Path) -> list[Step]:
    """Each `$ ` line of the page, in order. A line that ends in a backslash goes on in the next."""
    found: list[Step] = []
    for indent, block in BLOCK.findall(page.read_text(encoding="utf-8")):
        lines = [line.removeprefix(indent) for line in block.splitlines()]
        if not lines or not lines[0].startswith("$ "):
            raise ValueError(f"{page}: a console block does not start with a command")
        for line in lines:
            if found and found[-1].command.endswith("\\"):
                found[-1].command += "\n" + line
            elif line.startswith("$ "):
                found.append(Step(line.removeprefix("$ ")))
            else:
                found[-1].output.append(line)
    if not found:
        raise ValueError(f"{page} has no console block")
    return found


def commands(page: Path) -> list[str]:
    """The page's commands, in order, without the prompt."""
    return [step.command for step in steps(page)]
