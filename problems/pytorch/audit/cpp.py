"""Enough of C++ to tell which functions an entry point reaches, and what those mention.

It reads tokens and braces, not types. Overloads and namesakes are merged, and a macro is one more function.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from .vocabulary import words

NAME = re.compile(r"[A-Za-z_]\w*")
HIDDEN = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|^[ \t]*\#if\s+0\b.*?(?:\#else|\#endif|\Z)""",
    re.DOTALL | re.MULTILINE,
)
DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(?:define[ \t]+(\w+))?((?:\\\n|[^\n])*)", re.MULTILINE)
BINDING = re.compile(r'\.(?:def|impl)\(\s*"(\w+)[^"]*"\s*,([^;]*)')
CALLED = re.compile(r"\b(\w+)\s*(?:<[^<>(){};]*>\s*)?\(")
NOT_FUNCTIONS = words("__launch_bounds__ __attribute__ __cluster_dims__ __maxnreg__ __align__ alignas decltype")
MAX_HEAD = 8000


@dataclass(frozen=True)
class Function:
    name: str
    head: str  # from the end of the previous declaration to the opening brace
    body: str
    name_offset: int
    body_offset: int

    @property
    def is_kernel(self) -> bool:
        return "__global__" in self.head


@dataclass
class Unit:
    source: str
    functions: dict[str, list[Function]]
    outside: str  # the declarations that are in no function

    def line_at(self, offset: int) -> str:
        start = self.source.rfind("\n", 0, offset) + 1
        return self.source[start : start + 200].partition("\n")[0].strip()

    def kernels(self) -> list[Function]:
        return [function for group in self.functions.values() for function in group if function.is_kernel]

    def reach(self, name: str) -> list[Function]:
        found: dict[Function, None] = {}
        pending, seen = [name], {name}
        while pending:
            for function in self.functions.get(pending.pop(), ()):
                found[function] = None
                fresh = [each for each in dict.fromkeys(NAME.findall(function.body)) if each not in seen]
                seen.update(fresh)
                pending += fresh
        return list(found)

    def exported(self, name: str) -> list[Function]:
        """What the function that Python knows by this name reaches."""
        return self.reach(f"<{name}>") or self.reach(name)


def _blank(match: re.Match[str]) -> str:
    return re.sub(r"[^\n]", " ", match[0])


def block_end(code: str, start: int) -> int:
    """Just past the brace that closes the one at `start`."""
    depth = 0
    for brace in re.compile(r"[{}]").finditer(code, start):
        depth += 1 if brace[0] == "{" else -1
        if depth == 0:
            return brace.end()
    return len(code)


def _definitions(code: str) -> Iterator[Function]:
    """Namespaces and classes are entered, since their heads have no parameter list."""
    start, delimiter = 0, re.compile(r"[{};]")
    position = 0
    while mark := delimiter.search(code, position):
        position = mark.end()
        start = max(start, mark.start() - MAX_HEAD)
        head = code[start : mark.start()]
        if head.count("(") > head.count(")"):
            continue
        names = [match for match in CALLED.finditer(head) if match[1] not in NOT_FUNCTIONS] if mark[0] == "{" else []
        if names:
            position = block_end(code, mark.start())
            yield Function(names[0][1], head, code[mark.start() : position], start + names[0].start(), mark.start())
        start = position


def _bindings(source: str, code: str) -> Iterator[Function]:
    for match in BINDING.finditer(source):
        if code[match.start()] == ".":
            start, end = match.span(2)
            if (brace := code.find("{", start, end)) >= 0:
                end = block_end(code, brace)
            yield Function(f"<{match[1]}>", "", code[start:end], match.start(), start)


@lru_cache(maxsize=16)
def parse(source: str) -> Unit:
    visible = HIDDEN.sub(_blank, source)
    code = DIRECTIVE.sub(_blank, visible)
    defined = list(_definitions(code))
    macros = [Function(each[1], "", each[2], each.start(1), each.start(2)) for each in DIRECTIVE.finditer(visible)]
    functions: dict[str, list[Function]] = {}
    for function in (*defined, *_bindings(source, code), *(macro for macro in macros if macro.name)):
        functions.setdefault(function.name, []).append(function)
    starts = [0, *(function.body_offset + len(function.body) for function in defined)]
    ends = [*(function.body_offset - len(function.head) for function in defined), len(code)]
    return Unit(source, functions, "".join(code[start:end] for start, end in zip(starts, ends)))
