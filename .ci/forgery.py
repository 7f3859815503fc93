"""Each marked line of src/forgery.rs must fail to compile with its own error, and no other line."""

import json
import re
import subprocess
from pathlib import Path

SOURCE = "src/forgery.rs"
lines = enumerate(Path(SOURCE).read_text().splitlines(), 1)
expected = {(SOURCE, at, code) for at, line in lines for code in re.findall(r"// (E\d{4})$", line)}


def errors(stage: str) -> set[tuple[str, int, str]]:
    command = ["cargo", "rustc", "--locked", "--package=supportkb", "--lib", "--profile=check"]
    flags = ["--message-format=json", "--", "--cfg", f'forgery="{stage}"', "--cfg", "forgery"]
    output = subprocess.run(
        [*command, *flags], stdout=subprocess.PIPE, text=True, check=False
    ).stdout
    messages = [json.loads(line).get("message") for line in output.splitlines()]
    return {
        (span["file_name"], span["line_start"], message["code"]["code"])
        for message in messages
        if message and message["level"] == "error" and message["code"]
        for span in message["spans"]
        if span["is_primary"]
    }


# The compiler looks at private fields and at borrows only once the types are right.
found = errors("types") | errors("fields") | errors("borrows")
assert expected and found == expected, found ^ expected
print(f"{len(found)} forgeries do not compile")
