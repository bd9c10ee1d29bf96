"""Times one PyTorch baseline of a problem on the GPU, in a process of its own. torch.c writes the request.

The request has `problem` (the file), `sizes`, `form` ("module" or "graph"), `compile`, `precision` (as for --allow),
`l2_bytes` and `clock_mhz`. The one answer is a timing, or {"error": REASON}.
"""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import Any

# Each of these would make a baseline something other than its name says. NVIDIA's containers set the first.
OVERRIDES = (
    "TORCH_ALLOW_TF32_CUBLAS_OVERRIDE",
    "NVIDIA_TF32_OVERRIDE",
    "TORCHDYNAMO_DISABLE",
    "TORCH_COMPILE_DISABLE",
    "TORCHDYNAMO_SUPPRESS_ERRORS",
    "CUDA_LAUNCH_BLOCKING",
    "PYTORCH_NO_CUDA_MEMORY_CACHING",
)


def time_baseline(request: dict[str, Any]) -> dict[str, Any]:
    for name in OVERRIDES:
        os.environ.pop(name, None)
    # Otherwise a pool of compiler processes starts up while the host should be queueing timed work.
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"

    import torch

    from . import subject, timing

    if not torch.cuda.is_available():
        raise RuntimeError(f"PyTorch {torch.__version__} cannot use the GPU; install one that suits the driver")
    with torch.no_grad():
        timed = subject.prepare(request, torch.cuda.current_stream().device)
        return timing.measure(timed, int(request["l2_bytes"]), request["clock_mhz"])


def serve(request: dict[str, Any]) -> Iterator[dict[str, Any]]:
    try:
        with contextlib.redirect_stdout(sys.stderr):
            answer = time_baseline(request)
    except Exception as error:
        answer = {"error": " ".join(f"{type(error).__name__}: {error}".split())[:400]}
    yield answer
