"""What the sections share: the build, the kernels to try, and their verdicts on the GPU."""

from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

from report import Report
from steps import CORES, Steps

CHECKOUT = Path(__file__).resolve().parents[3]
BUNDLE = CHECKOUT / ".gpu-bundle"
CORPUS = CHECKOUT / "tests/corpus/sound"

# whet locks the card, so these only overlap their work on the CPU.
EVAL_JOBS = min(CORES, 6)
EVAL_SECONDS = 30

SMOKE_SIZES = {"sum.3_shuffle_grid_stride": "N=4096", "transpose.3_padded": "M=64,N=96"}


@dataclass(frozen=True)
class Kernel:
    name: str
    size: str = ""  # the problem's timed size if empty

    def __str__(self):
        return self.name

    @property
    def problem(self):
        return self.name.partition(".")[0]

    @property
    def path(self):
        return CORPUS / f"{self.name}.cu"

    @property
    def size_flag(self):
        return ("--size", self.size) if self.size else ()


def whole_corpus():
    """The problems take turns, so that a run that is cut short has seen each."""
    by_problem = {}
    for path in sorted(CORPUS.glob("*.cu")):
        kernel = Kernel(path.stem)
        by_problem.setdefault(kernel.problem, []).append(kernel)
    return [kernel for turn in zip_longest(*by_problem.values()) for kernel in turn if kernel]


@dataclass
class Check:
    build: Path
    smoke: bool
    scratch: Path
    report: Report
    steps: Steps = field(default_factory=Steps)
    capability: str = ""  # of the GPU, once one is found
    evaluations: dict = field(default_factory=dict)

    @property
    def whet(self):
        return self.build / "whet"

    @property
    def tools(self):
        return self.build / "tests/hardware"

    @property
    def is_hopper(self):
        return self.capability == "9.0"

    @property
    def kernels(self):
        return [Kernel(*each) for each in SMOKE_SIZES.items()] if self.smoke else whole_corpus()

    def choose(self, *names):
        return self.kernels[:1] if self.smoke else [Kernel(name) for name in names]

    def evaluate(self, kernel, *flags, path=None, tier=("--quick",)):
        command = self.whet, "eval", kernel.problem, path or kernel.path, "--json", *tier, *kernel.size_flag
        flags = "--eval-timeout", f"{EVAL_SECONDS}s", "--baselines", "none", *flags
        # whet's own limit comes first, but that leaves out the wait for the card.
        return self.steps.run(*command, *flags, seconds=3 * EVAL_SECONDS)

    def measure(self, kernel):
        """The kernel's first evaluation on the GPU that was not cut short."""
        if kernel not in self.evaluations or self.evaluations[kernel].cut_short:
            self.evaluations[kernel] = self.evaluate(kernel, "--device", "gpu")
        return self.evaluations[kernel]

    def measure_all(self, kernels):
        return dict(zip(kernels, self.steps.each(self.measure, kernels, EVAL_JOBS), strict=True))


def time_of(step, source="measured"):
    """The microseconds in a verdict that is ok, or None."""
    verdict = step.json()
    time = verdict.get("time") or {}
    return time["us"] if verdict.get("verdict") == "ok" and time.get("source") == source else None


def why_not_ok(step):
    answer = step.json()
    findings = [f"{each['kind']}: {each['message']}" for each in answer.get("findings", [])]
    return "; ".join(findings) or answer.get("error") or step.trouble()
