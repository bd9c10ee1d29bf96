"""Times whole evaluations beside nvcc, and compares the ratios and the peak memory with their targets.

corpus  For each sound kernel: `nvcc -arch=sm_90 -c`, `whet eval --quick` and `whet eval`, one after the other. Each
        evaluation is a new process, which has nothing from an earlier one. CPU time is user and system, children too.
memory  A quick evaluation of each core problem's reference and starting kernel. The figure is an upper bound: the
        largest resident set among whet and its children, plus whet's own.
warm    A search in which a model repeats one kernel beside a new empty one, with warm workers and with cold ones.
"""

import argparse
import json
import os
import re
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

SOUND = Path(__file__).resolve().parent.parent / "corpus" / "sound"
CORE = ["bias_gelu", "softmax", "layernorm", "sum", "cumsum", "transpose", "matmul", "matmul_f16", "attention"]
EMULATED = "--device", "emulator", "--seed", "1"
# The most that each tier's median may take, as a multiple of nvcc's time.
TIERS = {"quick": 1, "full": 5}
MAX_MEGABYTES = 1000
WORST = 5
WARM_KERNELS = "softmax.online_warp", "matmul_f16.wmma_shared", "softmax.relaxed_running_max", "layernorm.cub_two_pass"
WARM_CANDIDATES = 12


@dataclass(frozen=True)
class Cost:
    clock: float
    cpu: float
    megabytes: float
    failed: bool


def run(*command, environment=None) -> Cost:
    start = time.monotonic()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment)
    _, child.returncode, usage = os.wait4(child.pid, 0)
    cpu = usage.ru_utime + usage.ru_stime
    return Cost(time.monotonic() - start, cpu, usage.ru_maxrss * 1024 / 1e6, child.returncode != 0)


def must_run(*command, environment=None) -> Cost:
    cost = run(*command, environment=environment)
    if cost.failed:
        sys.exit("this failed: " + " ".join(map(str, command)))
    return cost


def problem_of(kernel: str) -> str:
    return kernel.split(".")[0]


def time_kernel(arguments: argparse.Namespace, path: Path, folder: Path) -> dict[str, Cost]:
    compiling = arguments.nvcc, "-c", path, "-o", folder / "kernel.o"
    nvcc = run(*compiling, "-arch=sm_90")
    if nvcc.failed:  # wgmma and setmaxnreg exist only on sm_90a
        nvcc = must_run(*compiling, "-gencode=arch=compute_90a,code=sm_90a")
    judging = arguments.whet, "eval", problem_of(path.name), path, *EMULATED
    costs = {"nvcc": nvcc, "quick": run(*judging, "--quick")}
    return costs if arguments.quick_only else costs | {"full": run(*judging)}


def judge(label: str, figure: float, bound: float) -> int:
    print(f"  {label:<50}{figure:>8.2f}  <= {bound:<5}{'met' if figure <= bound else 'MISSED'}")
    return figure > bound


def report_tier(costs: dict[str, dict[str, Cost]], tier: str) -> int:
    rejected = [name for name, row in costs.items() if row[tier].failed]
    missed = len(rejected)
    if rejected:
        print(f"{tier}: NOT OK, and left out since a finding ends the work early: {', '.join(rejected)}")
    costs = {name: row for name, row in costs.items() if name not in rejected}
    for figure in ("clock", "cpu") if costs else ():
        seconds = {name: (getattr(row[tier], figure), getattr(row["nvcc"], figure)) for name, row in costs.items()}
        ratios = {name: whet / nvcc for name, (whet, nvcc) in seconds.items()}
        whet, nvcc = (statistics.median(column) for column in zip(*seconds.values(), strict=True))
        print(f"{tier}, {figure} time: median {whet:.2f} s, and nvcc's {nvcc:.2f} s")
        missed += judge("median of whet / nvcc", statistics.median(ratios.values()), TIERS[tier])
        for name in sorted(ratios, key=ratios.get, reverse=True)[:WORST]:
            print(f"    {name:<48}{ratios[name]:>8.2f}  ({seconds[name][0]:.2f} s)")
    return missed


def bench_corpus(arguments: argparse.Namespace, folder: Path) -> int:
    paths = [path for path in sorted(SOUND.glob("*.cu")) if re.search(arguments.match, path.name)][:: arguments.every]
    if not paths:
        sys.exit("--match leaves no kernel")
    costs = {path.stem: time_kernel(arguments, path, folder) for path in paths}
    print(f"{len(paths)} sound kernels")
    return sum(report_tier(costs, tier) for tier in TIERS if tier in costs[paths[0].stem])


def bench_memory(arguments: argparse.Namespace, folder: Path) -> int:
    print("peak MB of a quick evaluation")
    missed, path = 0, folder / "kernel.cu"
    for problem in CORE:
        own, peaks = must_run(arguments.whet, "reference", problem).megabytes, []
        for flags in [], ["--starting"]:
            printed = subprocess.check_output([arguments.whet, "reference", problem, "--json", *flags])
            path.write_text(json.loads(printed)["source"])
            peaks.append(must_run(arguments.whet, "eval", problem, path, *EMULATED, "--quick").megabytes)
        missed += judge(problem, own + max(peaks), MAX_MEGABYTES)
    return missed


def time_search(arguments: argparse.Namespace, kernel: str, database: Path, cold: bool) -> float:
    """The median time of a quick evaluation, in the second half of the run."""
    model = f"cmd:cat >/dev/null; cat '{SOUND / kernel}.cu'; echo \"__global__ void k$(date +%N)() {{}}\""
    flags = "--model", model, "--max-candidates", str(WARM_CANDIDATES), "--db", database, *EMULATED
    environment = os.environ | {"WHET_COLD_WORKERS": str(int(cold))}
    must_run(arguments.whet, "evolve", problem_of(kernel), *flags, environment=environment)
    with closing(sqlite3.connect(database)) as archive:
        rows = archive.execute("SELECT seconds FROM verdicts WHERE tier = 'quick' AND outcome = 'ok' ORDER BY id")
        return statistics.median([seconds for (seconds,) in rows][WARM_CANDIDATES // 2 :])


def bench_warm(arguments: argparse.Namespace, folder: Path) -> int:
    print(f"{'a quick evaluation in a search, by the clock':<46}{'cold s':>8}{'warm s':>8}{'ratio':>8}")
    for kernel in WARM_KERNELS:
        cold, warm = (time_search(arguments, kernel, folder / f"{kernel}.{each}.db", each) for each in (True, False))
        print(f"  {kernel:<44}{cold:>8.2f}{warm:>8.2f}{warm / cold:>8.2f}")
    return 0


PARTS = {"corpus": bench_corpus, "memory": bench_memory, "warm": bench_warm}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("whet", type=Path)
    parser.add_argument("--part", choices=PARTS, action="append", help="only this one; may be repeated")
    parser.add_argument("--nvcc", default="nvcc")
    parser.add_argument("--match", default="", help="only the kernels whose names match this regular expression")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="only every Nth kernel")
    parser.add_argument("--quick-only", action="store_true", help="leave out the full audits")
    arguments = parser.parse_args()
    if arguments.every < 1:
        parser.error("--every must be at least 1")
    arguments.whet = arguments.whet.resolve()
    sys.stdout.reconfigure(line_buffering=True)
    try:
        with tempfile.TemporaryDirectory() as folder:
            return 1 if sum(PARTS[part](arguments, Path(folder)) for part in arguments.part or PARTS) else 0
    except FileNotFoundError as error:
        sys.exit(f"{error.filename} is not there; give its path")


if __name__ == "__main__":
    sys.exit(main())
