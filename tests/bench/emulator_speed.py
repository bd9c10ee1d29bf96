"""Times whet's emulator beside PoCL, and beside Oclgrind on request, and compares the ratios with their targets.

The kernels are a 256^3 SGEMM in 16x16 tiles, and a tree reduction of 2^20 elements to one sum for each block. Only
launches are timed, and every result is checked. Each figure is the best of several rounds, in which the programs take
turns. One thread is timed by its CPU time, and two threads against one by the clock, which needs two idle cores.
`scripts/setup bench` installs PoCL and Oclgrind.
"""

import argparse
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

KERNELS = ("sgemm", "reduction")
# PoCL 3 reads the first, and later releases the second.
ONE_THREAD = {"POCL_MAX_PTHREAD_COUNT": "1", "POCL_CPU_MAX_CU_COUNT": "1"}
OCLGRIND = ("oclgrind", "--num-threads", "1", "--data-races", "--uninitialized")
# Ten times the work counts as linear up to this ratio.
LINEAR = 12


@dataclass(frozen=True)
class Setting:
    program: str
    runs: int  # PoCL compiles for the block's shape in its first run, so it needs several
    scale: int = 1
    options: tuple[str, ...] = ()
    wrapper: tuple[str, ...] = ()


SETTINGS = {
    "PoCL": Setting("opencl", 10),
    "checks off": Setting("emulator", 10),
    "checks on": Setting("emulator", 5, options=("--checks",)),
    "two threads": Setting("emulator", 10, options=("--threads", "2")),
    "checks off, 10x": Setting("emulator", 2, scale=10),
    "checks on, 10x": Setting("emulator", 2, scale=10, options=("--checks",)),
    "Oclgrind": Setting("opencl", 1, wrapper=OCLGRIND),
}

# The figure, its numerator and denominator, and the bound on the ratio.
TARGETS = (
    ("cpu_ms", "checks off", "PoCL", "<=", 4),
    ("cpu_ms", "checks on", "PoCL", "<=", 10),
    ("cpu_ms", "Oclgrind", "checks on", ">=", 500),
    ("wall_ms", "checks off", "two threads", ">=", 1.7),
    ("cpu_ms", "checks off, 10x", "checks off", "<=", LINEAR),
    ("cpu_ms", "checks on, 10x", "checks on", "<=", LINEAR),
    ("peak_kb", "checks off, 10x", "checks off", "<=", LINEAR),
    ("peak_kb", "checks on, 10x", "checks on", "<=", LINEAR),
)
FIGURES = {"cpu_ms": "CPU time", "wall_ms": "clock time", "peak_kb": "peak memory"}


def build(folder: Path) -> None:
    command = ["cmake", "--build", folder, "--target", "bench_emulator", "bench_opencl"]
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)
    if result.returncode:
        sys.exit(f"{result.stdout}\nRun `scripts/setup bench`, and configure {folder} again.")


def measure(folder: Path, kernel: str, setting: Setting, scale: float) -> dict:
    program = folder / "tests" / "bench" / f"bench_{setting.program}"
    sizes = ("--scale", str(scale * setting.scale), "--runs", str(setting.runs))
    command = [*setting.wrapper, program, kernel, *sizes, *setting.options]
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | ONE_THREAD, check=False)
    # Oclgrind prints its findings and goes on, and the printing would count as its time.
    if result.returncode or (setting.wrapper and result.stderr):
        sys.exit(f"{kernel} failed: {result.stderr[:2000].strip()}")
    return json.loads(result.stdout)


def best_figures(kernel: str, arguments: argparse.Namespace) -> dict:
    results = {}
    for number in range(arguments.rounds):
        for name, setting in SETTINGS.items():
            if not setting.wrapper or (arguments.oclgrind and number == 0):
                results.setdefault(name, []).append(measure(arguments.build, kernel, setting, arguments.scale))
    return {name: {figure: min(run[figure] for run in runs) for figure in FIGURES} for name, runs in results.items()}


def report(kernel: str, best: dict) -> int:
    """Prints the figures and the ratios, and returns how many targets are missed."""
    print(f"{kernel:<20}{'CPU ms':>12}{'clock ms':>12}{'peak MB':>10}")
    for name, row in best.items():
        print(f"  {name:<18}{row['cpu_ms']:>12.1f}{row['wall_ms']:>12.1f}{row['peak_kb'] / 1024:>10.1f}")
    missed = 0
    for figure, above, below, relation, bound in TARGETS:
        label = f"{FIGURES[figure]}: {above} / {below}"
        if above not in best:
            print(f"  {label:<46}not run; add --oclgrind")
            continue
        ratio = best[above][figure] / max(best[below][figure], 1e-3)
        met = ratio <= bound if relation == "<=" else ratio >= bound
        missed += not met
        print(f"  {label:<46}{ratio:>8.2f}  {f'{relation} {bound}':<8}{'met' if met else 'MISSED'}")
    print(flush=True)
    return missed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--oclgrind", action="store_true", help="also run Oclgrind, which takes minutes")
    parser.add_argument("--kernel", choices=KERNELS, help="only this one")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="multiplies the number of blocks")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    build(arguments.build)
    kernels = [arguments.kernel] if arguments.kernel else KERNELS
    return 1 if sum(report(kernel, best_figures(kernel, arguments)) for kernel in kernels) else 0


if __name__ == "__main__":
    sys.exit(main())
