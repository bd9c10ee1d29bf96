"""Says which PyTorch this Python has. Importing it takes seconds, so only its version file is run."""

from __future__ import annotations

import importlib.util
import runpy
from collections.abc import Iterator
from pathlib import Path


def serve(request: object) -> Iterator[dict[str, str | None]]:
    spec = importlib.util.find_spec("torch")
    if spec is None or spec.origin is None:
        yield {"version": None}
        return
    facts = runpy.run_path(str(Path(spec.origin).with_name("version.py")))
    yield {"version": str(facts["__version__"]), "cuda": facts.get("cuda"), "commit": facts.get("git_version")}
