"""Runs the mutants of cargo-mutants from one build, and fails if any survives.

Each function gets a copy of its body for each of its mutants, and a file says which copy runs.
"""

import argparse
import json
import os
import re
import shlex
import signal
import sys
import time
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from shutil import copytree, ignore_patterns, rmtree
from subprocess import DEVNULL, STDOUT, Popen, TimeoutExpired, check_output, run
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SCRATCH = ROOT / "target/mutants"
CHOICE = SCRATCH / "choice"
# For each module, the end-to-end modules that try what its unit tests miss.
AREAS = {
    "src/catalog/approval": "approval|markings|side_doors|lock|doubts|pull|pull_desks|in_place",
    "src/store/lock_file": "lock",
    "src/store/amending": "lock|doubts",
    "crates/content/src/text/quote": "cite",
    "src/policy": "policy|policy_diff|sign_in|http",
    "src/audit/redact": "log|feedback",
    "src/store/index_file": "index|in_place",
}
# Survivors that no user could tell from the original. Patterns match what `describe` gives.
HARMLESS = (
    r"pieces\.rs.* \| with \^",  # The flags have no bit in common.
    r"matching\.rs.* && with.*!piece\.is_empty",  # The guard only saves work.
    r"widening\.rs.* < with <=.*REACH_BYTES && LEAD_IN",  # One more byte of a lead-in of 1,500.
    r"schema_name|Debug for InPlace",  # These names are never shown.
    r"< with <= in (<impl .* OtherFormat>|Part::read)",  # Either way is right at equality.
    r"\* with \+ in Reader::verify|delete field held_offsets",  # Only slower.
    r"Folder>::(exists|delete|atomic_write)",  # tantivy never calls them to read.
)
# Only `cargo test --features semantic` reaches these.
NEED_A_MODEL = (r"index_file/mod\.rs.* let (lacks_vectors|embedder) =", r"IndexFile::vectors")
# Read before main, since a child may have no environment and may then confine itself.
SWITCH = """pub static MUTANT: std::sync::OnceLock<String> = std::sync::OnceLock::new();
extern "C" fn choose() { MUTANT.get_or_init(|| std::fs::read_to_string(r#"%s"#).unwrap()); }
#[allow(unsafe_code)] #[used] #[unsafe(link_section = ".init_array")]
static CHOOSE: extern "C" fn() = choose;
"""
HEAD = re.compile(r"^[^/\n]*\bfn [^{]*\{", re.MULTILINE)


def describe(mutant: Any) -> str:
    """Its name, then the line that it changes, which still matches after an edit moves that line."""
    lines = (ROOT / mutant["file"]).read_text().splitlines()
    return f"{mutant['name']}: {lines[mutant['span']['start']['line'] - 1].strip()}"


def chain(file: str, source: str, mutants: dict[int, Any]) -> dict[tuple[str, int], int]:
    """Writes the file with all that can be chained, and gives the mutant of each added line."""
    lines = [0] + [found.end() for found in re.finditer("\n", source)]

    def span(item: Any) -> list[int]:
        return sorted(lines[at["line"] - 1] + at["column"] - 1 for at in item["span"].values())

    own = {number: one for number, one in mutants.items() if one["file"] == file}
    text, done, owners = "", 0, dict[tuple[str, int], int]()
    for start, end in sorted(span(one["function"]) for one in own.values() if one["function"]):
        head = HEAD.search(source, source.rfind("\n", 0, start) + 1)
        if start < done or not head or re.search(r"const fn|->.*impl (?!Iterator)", head[0]):
            continue
        # A boxed iterator cannot borrow from several arguments.
        if "-> impl" in head[0] and head[0].split("->")[0].count("&") > 1:
            continue
        # Each copy has an iterator type of its own.
        form = "Box::new({%s}) as Box<dyn Iterator<Item = _>>" if "-> impl" in head[0] else "{%s}"
        text, done = text + source[done : head.end()] + "\n", end
        for number, one in own.items():
            (left, right), line = span(one), text.count("\n") + 1
            if start <= left < end:
                body = f"{source[head.end() : left]} {one['replacement']} {source[right : end - 1]}"
                text += f'if crate::MUTANT.wait() == "{number}" {{ return {form % body}; }}\n'
                owners |= {(file, at): number for at in range(line, text.count("\n") + 1)}
        text += form % source[head.end() : end - 1] + "}"
    (SCRATCH / file).write_text(text + source[done:])
    return owners


def build(cargo: str, mutants: dict[int, Any], verdicts: dict[int, str]) -> dict[str, str]:
    """Drops the mutants that rustc refuses until the rest builds, and gives the test programs."""
    command = f"{cargo} test --no-run --lib --test=e2e --target-dir=target --message-format=json"
    sources = {one["file"]: (SCRATCH / one["file"]).read_text() for one in mutants.values()}
    while True:
        left = {number: one for number, one in mutants.items() if number not in verdicts}
        owners = dict(line for source in sources.items() for line in chain(*source, left).items())
        verdicts |= dict.fromkeys(left.keys() - owners.values(), "not run")
        ran = run(shlex.split(command), cwd=SCRATCH, capture_output=True, check=False)
        said = [json.loads(line) for line in ran.stdout.splitlines()]
        if ran.returncode == 0:
            tests = [one for one in said if one.get("executable") and one["profile"]["test"]]
            return {one["target"]["name"]: one["executable"] for one in tests}
        errors = [one["message"] for one in said if one.get("message", {}).get("level") == "error"]
        places = [place for error in errors for place in error["spans"] if place["is_primary"]]
        for place in places:
            places += [place["expansion"]["span"]] if place["expansion"] else []
        refused = owners.keys() & {(place["file_name"], place["line_start"]) for place in places}
        if not refused:
            sys.exit("".join(error["rendered"] for error in errors) + ran.stderr.decode())
        verdicts |= {owners[line]: "unviable" for line in refused}


def attempt(program: str, test: str, mutant: int, seconds: float) -> str:
    """A loop is cut short by its processor time. The clock is lenient, for a busy machine."""
    CHOICE.write_text(str(mutant))
    limits = ["nice", "-n15", "prlimit", "--core=0", f"--cpu={5 + int(5 * seconds)}:"]
    command = [*limits, program, "--include-ignored", "--exact", test]
    child = Popen(command, cwd=SCRATCH, stdout=DEVNULL, stderr=STDOUT, start_new_session=True)
    try:
        status = child.wait(60 + 10 * seconds)
        return {0: "survived", -signal.SIGXCPU: "timeout"}.get(status, "caught")
    except TimeoutExpired:
        return "timeout"
    finally:
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)


def judge(program: str, modules: str, numbers: list[int], verdicts: dict[int, str]) -> None:
    """Tries each survivor on the tests of these modules, quickest first, until one fails."""
    left = [number for number in numbers if verdicts.setdefault(number, "survived") == "survived"]
    listed, times = check_output([program, "--list"], text=True) if left else "", {}
    for test in re.findall(rf"^((?:{modules})::.*): test$", listed, re.MULTILINE):
        start = time.monotonic()
        if attempt(program, test, 0, 60) != "survived":
            sys.exit(f"{test} fails with no mutant")
        times[test] = time.monotonic() - start
    times = dict(sorted(times.items(), key=lambda test: test[1]))
    for number in left:
        for test, seconds in times.items():
            verdicts[number] = attempt(program, test, number, seconds)
            if verdicts[number] != "survived":
                times = {test: seconds} | times  # The next mutant tends to fail the same test.
                break


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("files", nargs="*", help="source files or folders", default=list(AREAS))
parser.add_argument("--cargo", default="cargo", help="the command that builds")
options = parser.parse_args()
names = [Path(name).as_posix().removesuffix(".rs") for name in options.files]
listing = [
    "cargo",
    "mutants",
    "--workspace",
    "--list",
    "--json",
    "--exclude=tests.rs",
    "--exclude=fuzz.rs",
]
listing += [f"--file={name}{end}" for name in names for end in (".rs", "/**")]
mutants = dict(enumerate(json.loads(check_output(listing, cwd=ROOT) or "[]"), 1))
if not mutants:
    sys.exit("these files have no mutant; name them from the top of the repository")
if not SCRATCH.exists() and (built := ROOT / "target/debug").exists():
    copytree(built, SCRATCH / "target/debug", ignore=ignore_patterns("incremental"))
for sources in ("src", "crates"):
    rmtree(SCRATCH / sources, ignore_errors=True)
copytree(ROOT, SCRATCH, ignore=ignore_patterns(".git", "target"), dirs_exist_ok=True)
for top, more in (("crates/content/src", SWITCH % CHOICE), ("src", "use content::MUTANT;")):
    text = (ROOT / top / "lib.rs").read_text().replace("#![forbid(unsafe_code)]", "")
    (SCRATCH / top / "lib.rs").write_text(text + more)
CHOICE.write_text("0")
verdicts, areas = dict[int, str](), defaultdict(list)
programs = build(options.cargo, mutants, verdicts)
for number, one in mutants.items():
    module = one["file"].removesuffix(".rs").removesuffix("/mod")
    areas[next(filter(module.startswith, AREAS), module)].append(number)
for area, numbers in areas.items():
    crate, path = area.split("src/")
    judge(programs["content" if crate else "supportkb"], path.replace("/", "::"), numbers, verdicts)
    for verdict, patterns in (("harmless", HARMLESS), ("not run", NEED_A_MODEL)):
        left = (number for number in numbers if verdicts[number] == "survived")
        known = [one for one in left if re.search("|".join(patterns), describe(mutants[one]))]
        verdicts |= dict.fromkeys(known, verdict)
    judge(programs["e2e"], AREAS.get(area, ""), numbers, verdicts)
    for number in numbers:
        if verdicts[number] not in ("caught", "unviable"):
            print(f"{verdicts[number]}: {describe(mutants[number])}")
    print(area, len(numbers), dict(Counter(verdicts[number] for number in numbers)), flush=True)
sys.exit("survived" in verdicts.values())
