"""Strings, as far as they are needed to put C++ sources and attribute names together."""

from __future__ import annotations

import re

from .machine import Machine
from .values import PLAIN, Call, Constant, Value, join, known, only, strings

# Stands for an unknown part. It is legal in C++ as a number, and inside a name.
HOLE = "0"
MAX_LENGTH = 1 << 20


def _text(content: str, exact: bool) -> Value:
    return (Constant(content, exact),) if len(content) <= MAX_LENGTH else PLAIN


def concatenate(parts: list[Value], separator: str = "") -> Value:
    """Of several alternatives the longest is kept, since it is the one that has had the most appended."""
    pieces = [max((str(atom.value) for atom in only(Constant, part)), key=len, default=HOLE) for part in parts]
    if sum(len(piece) + len(separator) for piece in pieces) > MAX_LENGTH:
        return PLAIN
    return _text(separator.join(pieces), all(known(part) for part in parts))


def fill_percent(template: Value) -> Value:
    return join(*(_text(re.sub(r"%(\(\w+\))?[\d.]*[sdifg]", HOLE, text), False) for text in strings(template)))


def _format(template: str, call: Call) -> Value:
    def fill(match: re.Match[str]) -> str:
        if match[0] in ("{{", "}}"):
            return match[0][0]
        return next((text for text in strings(call.keywords.get(match[1], ())) if len(text) < 100), HOLE)

    return _text(re.sub(r"\{\{|\}\}|\{(\w*)[^{}]{0,20}\}", fill, template), False)


def call_method(machine: Machine, receiver: Constant, name: str, call: Call) -> Value:
    content = str(receiver.value)
    machine.spend(len(content) // 1000)
    if name == "format":
        return _format(content, call)
    if name == "join":
        parts: list[Value] = [(Constant(part),) for part in strings(machine.flatten(call.get(0)))]
        return join(*(_text(text, False) for text in strings(concatenate(parts, content)))) if parts else PLAIN
    if name == "replace" and (old := strings(call.get(0))) and old[0]:
        pieces: list[Value] = [(Constant(piece),) for piece in content.split(old[0])]
        new = next(iter(strings(call.get(1))), HOLE)
        return join(*(_text(text, False) for text in strings(concatenate(pieces, new))))
    if name in ("strip", "lstrip", "rstrip", "lower", "upper") and not call.arguments:
        return _text(getattr(content, name)(), receiver.exact)
    return _text(content, False) if name in ("encode", "decode") else PLAIN
