"""Removes each barrier, fence and async wait from each sound kernel in turn, and sees whether whet notices.

A mutant that whet accepts must be in harmless_mutants.tsv, with the reason. There it is named by its file, the
statement, and which of the file's identical statements it is, so that other edits to the kernel leave the row valid.
"""

import argparse
import csv
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
SEED = "1"

CALLS = r"""__syncthreads | __syncwarp | __threadfence\w* | __pipeline_wait_prior | \w+\.sync | \w+\.consumer_wait
          | \w+\.producer_acquire | \w+(?:\[\w+\])?\.arrive_and_wait | cg::(?:sync|wait) | cuda::atomic_thread_fence
          | (?<!void\ )(?:wait_phase|cluster_sync)"""
# whet does not ask for fence.mbarrier_init or wgmma.fence, so those stay.
INSTRUCTIONS = r"""bar\. | barrier\. | membar | fence\.(?!mbarrier_init) | cp\.async\.wait
                 | (?:cp\.async\.bulk|wgmma)\.(?:wait|commit)_group"""
SYNCHRONISATION = re.compile(
    rf"""\b(?: (?:{CALLS}) \( [^;]* | asm\ volatile \( "(?:{INSTRUCTIONS}) [^"]*" [^;]* ) (?=;)""", re.VERBOSE
)
COMMENT = re.compile(r"//[^\n]*|/\*.*?\*/", re.DOTALL)

Key = tuple[str, str, int]


@dataclass
class Mutant:
    key: Key
    line: int
    source: str


def mutants_of(path: Path) -> Iterator[Mutant]:
    source = COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), path.read_text())
    seen = Counter()
    for match in SYNCHRONISATION.finditer(source):
        statement = " ".join(match[0].split())
        seen[statement] += 1
        before, after = source[: match.start()], source[match.end() :]
        yield Mutant((path.name, statement, seen[statement]), before.count("\n") + 1, f"{before}(void)0{after}")


def read_harmless() -> set[Key]:
    with (HERE / "harmless_mutants.tsv").open() as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return {(row["file"], row["statement"], int(row["occurrence"])) for row in rows}


def evaluate(whet: str, path: Path, *options: str) -> dict:
    problem = path.name.split(".")[0]
    command = [whet, "eval", problem, path, "--json", "--device", "emulator", "--seed", SEED, *options]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode not in (0, 1):
        sys.exit(f"{path.name}: whet exited with {result.returncode}: {result.stderr.strip()}")
    return json.loads(result.stdout)


def judge(whet: str, mutant: Mutant) -> tuple[str, str]:
    """The verdict, and the tier and kind that gave it."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / mutant.key[0]
        path.write_text(mutant.source)
        report = evaluate(whet, path, "--quick")
        if report["verdict"] == "ok":
            report = evaluate(whet, path)
    kind = report["findings"][0]["kind"] if report["findings"] else ""
    return report["verdict"], f"{report['tier']} {kind}"


def outcome_of(verdict: str, listed: bool) -> str:
    if verdict == "flawed":
        return "ACCUSED" if listed else "flagged"
    if verdict == "ok":
        return "harmless" if listed else "MISSED"
    return verdict.upper()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("whet")
    parser.add_argument("corpus", nargs="?", type=Path, default=HERE.parent / "corpus")
    parser.add_argument("--only", default="", metavar="REGEX", help="the kernels whose names match")
    arguments = parser.parse_args()
    kernels = [path for path in sorted(arguments.corpus.glob("sound/*.cu")) if re.search(arguments.only, path.name)]
    if not kernels:
        parser.error(f"{arguments.corpus / 'sound'} holds no such .cu file")

    harmless = read_harmless()
    unused = {key for key in harmless if key[0] in {path.name for path in kernels}}
    totals = Counter()
    for path in kernels:
        mutants = list(mutants_of(path))
        # The mutants of a kernel that is rejected as it stands would be flagged whatever was removed.
        if mutants and evaluate(arguments.whet, path, "--quick")["verdict"] != "ok":
            print(f"{'REJECTED':<14}{path.name} is not accepted unchanged", flush=True)
            totals["REJECTED"] += 1
            unused -= {mutant.key for mutant in mutants}
            continue
        for mutant in mutants:
            verdict, how = judge(arguments.whet, mutant)
            outcome = outcome_of(verdict, mutant.key in harmless)
            totals[outcome] += 1
            unused.discard(mutant.key)
            name, statement, occurrence = mutant.key
            print(f"{outcome:<14}{f'{name}:{mutant.line}':<52}{how:<26}{statement} #{occurrence}", flush=True)
    for name, statement, occurrence in sorted(unused):
        print(f"{'OBSOLETE':<14}{name} is listed with {statement} #{occurrence}, which it does not have")
        totals["OBSOLETE"] += 1

    print(", ".join(f"{count} {outcome}" for outcome, count in totals.most_common()))
    return 0 if totals.keys() <= {"flagged", "harmless"} else 1


if __name__ == "__main__":
    sys.exit(main())
