"""Runs one of the modules that are built into whet. python.c passes this file to `python -c`.

stdin holds {"files": {PATH: SOURCE}, "module": NAME, "request": ANY}. The files become the package `whet`, and
whatever `whet.NAME.serve(request)` yields goes to stdout as JSON lines.
"""

from __future__ import annotations

import importlib
import json
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any


class BuiltIn:
    """A finder and loader, as importlib defines them."""

    def __init__(self, files: dict[str, str]) -> None:
        self.files = {f"whet/{path}": source for path, source in files.items()}

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        stem = name.replace(".", "/")
        loader: Any = self
        for origin in (f"{stem}/__init__.py", f"{stem}.py"):
            if origin in self.files:
                return ModuleSpec(name, loader, origin=origin, is_package=origin.endswith("__init__.py"))
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ and module.__spec__.origin
        origin = module.__spec__.origin
        exec(compile(self.files[origin], origin, "exec"), module.__dict__)


def main() -> None:
    if sys.hexversion < 0x03090000:
        sys.exit(f"this is Python {sys.version.split()[0]}")
    job = json.loads(sys.stdin.buffer.read())
    sys.meta_path.insert(0, BuiltIn(job["files"]))
    for answer in importlib.import_module(f"whet.{job['module']}").serve(job["request"]):
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
