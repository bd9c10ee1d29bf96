"""Judges each kernel in one folder of the corpus, and compares the verdict and the kind with its label.

usage: check_corpus.py WHET sound|flawed|unsupported [OPTION of whet eval]...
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
    kinds = [finding["kind"] for finding in verdict.get("findings", [])]
    return verdict.get("verdict") == case["verdict"] and any(kind in kinds for kind in case["kind"].split("|"))


def cases_of(label):
    names = sorted(f"{label}/{path.name}" for path in (CORPUS / label).glob("*.cu"))
    if label == "unsupported":
        return [{"file": name, "verdict": label, "kind": label, "why": "the emulator cannot run it"} for name in names]
    with (CORPUS / "expected.tsv").open() as table:
        cases = [case for case in csv.DictReader(table, delimiter="\t") if case["verdict"] == label]
    if sorted(case["file"] for case in cases) != names:
        sys.exit(f"expected.tsv and {label}/ do not list the same files")
    return cases


def main(whet, label, *options):
    cases = cases_of(label)
    failed, seconds = 0, []
    for case in cases:
        start = time.monotonic()
        verdict = judge(whet, case["file"], options)
        seconds.append(time.monotonic() - start)
        if not is_right(case, verdict):
            failed += 1
            print(f"{case['file']} is {label} ({case['kind']}): {case['why']}\n  {verdict.get('findings', verdict)}")
    print(f"median {statistics.median(seconds):.2f} s, slowest {max(seconds):.1f} s, {sum(seconds):.0f} s in all")
    print(f"{len(cases) - failed} passed, {failed} failed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
