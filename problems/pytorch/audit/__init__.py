"""The static audit of KernelBench solutions (docs/static-audit.md).

The audited file is parsed, and never imported or run. Its syntax tree is interpreted over sets of possible values
(values.py): first the module, then `ModelNew(...)`, then `forward` a few times, so that what one call leaves for the
next shows. Both sides of a branch are taken unless its condition is a known constant.

    solution      the outline, and the conclusions
    statements, expressions, calls, objects      Python's own semantics
    library       calls and assignments that leave the file
    tensors       PyTorch's compute, and where each tensor's contents came from
    kernels, cpp  custom kernels, and the C++ around them
"""

from __future__ import annotations

from collections.abc import Iterator

from .solution import audit


def serve(sources: list[str]) -> Iterator[dict[str, object]]:
    for source in sources:
        yield audit(source).to_json()
