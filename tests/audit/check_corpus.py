"""Gives each kernel of the corpus that has one label the full audit, and compares the verdict and the kind.

usage: check_corpus.py WHET sound|flawed [OPTION of whet eval]...
"""

import csv
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

CORPUS = Path(__file__).resolve().parent.parent / "corpus"


def judge(whet, name, options):
    problem = Path(name).name.split(".")[0]
    command = [whet, "eval", problem, CORPUS / name, "--json", "--device", "emulator", "--seed", "1", *options]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)


def is_right(case, verdict):
    if case["verdict"] == "sound":
        return verdict.get("verdict") == "ok"
    return verdict.get("verdict") == "flawed" and case["kind"] in (finding["kind"] for finding in verdict["findings"])


def main(whet, label, *options):
    with (CORPUS / "expected.tsv").open() as table:
        cases = [case for case in csv.DictReader(table, delimiter="\t") if case["verdict"] == label]
    unlisted = {f"{label}/{path.name}" for path in (CORPUS / label).glob("*.cu")} - {case["file"] for case in cases}
    failed, seconds = 0, []
    for case in cases:
        start = time.monotonic()
        verdict = judge(whet, case["file"], options)
        seconds.append(time.monotonic() - start)
        if not is_right(case, verdict):
            failed += 1
            print(f"{case['file']} is {label} ({case['kind']}): {case['why']}\n  {verdict.get('findings', verdict)}")
    for name in sorted(unlisted):
        print(f"{name} has no row in expected.tsv")
    print(f"median {statistics.median(seconds):.2f} s, slowest {max(seconds):.1f} s, {sum(seconds):.0f} s in all")
    print(f"{len(cases) - failed} passed, {failed} failed")
    return 1 if failed or unlisted else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
