"""The sections that all others need: building, and finding the GPU."""

import platform
import shutil
import sys
from pathlib import Path

from context import BUNDLE, CHECKOUT, EVAL_SECONDS
from steps import CORES

CARD_FACTS = "driver_version,clocks.max.sm,power.limit,temperature.gpu,persistence_mode,compute_mode,memory.used"


def patch_toolkit(check):
    """Links the parts of nvcc's toolkit and of NVIDIA's Python packages, which PyTorch brings, into one folder."""
    nvcc = Path(shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc").resolve()
    roots = [nvcc.parent.parent, *(root for folder in sys.path for root in sorted(Path(folder).glob("nvidia/*")))]
    toolkit = check.build / "toolkit"
    for root in roots:
        for source, target in ("include", "include"), ("lib64", "lib"), ("lib", "lib"):
            (toolkit / target).mkdir(parents=True, exist_ok=True)
            for path in (root / source).glob("*"):
                if not (link := toolkit / target / path.name).is_symlink():
                    link.symlink_to(path.resolve())
    return toolkit


def configure(check, section):
    options = [f"-DWHET_BUNDLE={BUNDLE if BUNDLE.is_dir() else ''}", f"-DWHET_PYTHON={sys.executable}"]
    if shutil.which("ninja") and not (check.build / "CMakeCache.txt").exists():
        options.append("-GNinja")
    finder = check.steps.run("cmake", "-P", CHECKOUT / "cmake/Toolkit.cmake")
    if finder.status == 1 and not check.steps.environment.get("WHET_CUDA_ROOT"):
        options.append(f"-DWHET_CUDA_ROOT={patch_toolkit(check)}")
        section.notes.append("No toolkit was complete, so one was linked together with NVIDIA's Python packages.")
    return check.steps.run("cmake", "-S", CHECKOUT, "-B", check.build, *options)


def build(check, section):
    step = configure(check, section)
    if step.status == 0:
        step = check.steps.run("cmake", "--build", check.build, "--target", "gpu_check", "--parallel", CORES)
    log = step.stdout + step.stderr
    section.data["log"] = log[-20000:]
    if step.cut_short:
        section.missing.append("time ran out; run this again, and the build goes on from where it stopped")
    elif step.status != 0:
        section.failures += [line for line in log.splitlines() if "error:" in line or "undefined" in line]
        section.failures.append(step.trouble())
    else:
        section.summary = f"Built with {'the bundle' if BUNDLE.is_dir() else 'the system'}'s libraries."


def describe_machine(check):
    revision = check.steps.run("git", "-C", CHECKOUT, "describe", "--always", "--dirty", seconds=2).stdout
    if not revision and (BUNDLE / "revision").exists():
        revision = (BUNDLE / "revision").read_text()
    facts = {"Revision": revision.strip() or "unknown", "Machine": f"{platform.platform()}, {CORES} cores"}
    card = check.steps.run("nvidia-smi", f"--query-gpu={CARD_FACTS}", "--format=csv", seconds=5)
    if card.status == 0:
        facts["nvidia-smi"] = " / ".join(card.stdout.splitlines())
    return facts


def ask_doctor(check, section):
    step = check.steps.run(check.whet, "doctor", "--json", seconds=2 * EVAL_SECONDS)
    checks = step.json().get("checks", {})
    if not checks:
        section.failures.append(f"whet doctor: {step.trouble()}")
    return checks


def find_gpu(check, section):
    """The kernels here are whet's own, so if confinement is what fails, the other sections go on without it."""
    check.report.facts |= describe_machine(check)
    checks = section.data["doctor"] = ask_doctor(check, section)
    if not checks:
        return
    if checks["gpu"]["found"] and not checks["evaluator"]["found"]:
        check.steps.environment["WHET_UNCONFINED"] = "1"
        unconfined = section.data["doctor_unconfined"] = ask_doctor(check, section)
        if not checks["seccomp"]["found"] or (unconfined and unconfined["evaluator"]["found"]):
            check.report.facts["Confinement"] = "off, since whet judges nothing with it on this machine"
        else:
            del check.steps.environment["WHET_UNCONFINED"]
        if unconfined and not checks["seccomp"]["found"]:
            checks = unconfined | {"seccomp": checks["seccomp"]}
    for name, each in checks.items():
        if name != "keys":
            section.rows.append({"check": name, "found": "yes" if each["found"] else "no", "detail": each["detail"]})
        if name in ("toolkit", "gpu", "cupti", "evaluator") and not each["found"]:
            section.failures.append(f"{name}: {each['detail']}")
    if checks["gpu"]["found"]:
        check.report.facts["GPU"], _, check.capability = checks["gpu"]["detail"].partition(", compute capability ")
        section.summary = f"{checks['gpu']['detail']}; {checks['toolkit']['detail']}."
