"""What an expression may be. A Value is a tuple of alternatives, each an Atom.

Atoms do not change. What does (variables, attributes, items, the contents of tensors) is in Machine.cells.
"""

from __future__ import annotations

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TypeVar


class Atom:
    pass


Value = tuple[Atom, ...]
SomeAtom = TypeVar("SomeAtom", bound=Atom)


@dataclass(frozen=True)
class Constant(Atom):
    value: object
    exact: bool = True  # False for text with unknown parts, which is still worth reading as C++


@dataclass(frozen=True)
class Foreign(Atom):
    """Something from outside the file, named by how it was reached: `torch.cuda.Stream().synchronize`."""

    path: str
    held: Value = ()  # what went into making it


@dataclass(eq=False)
class Tensor(Atom):
    """One allocation. Its views are the same atom."""

    origin: str  # input, weight, blank or computed
    first: Value = ()  # its Contents until it is overwritten; kept here, since most tensors never are


@dataclass(frozen=True)
class Contents(Atom):
    """Where a tensor's data came from."""

    call: int  # the call of `forward` whose inputs it depends on; 0 for none
    by_kernel: bool


@dataclass(eq=False)
class Scope:
    parent: Scope | None
    owner: Class | None = None  # of the method, for super()
    receiver: Value = ()
    outer_names: dict[str, Scope] = field(default_factory=dict)  # `global` and `nonlocal`
    is_class: bool = False  # its names are hidden from the functions inside it
    captured: bool = False


@dataclass(frozen=True)
class Function(Atom):
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
    scope: Scope
    owner: Class | None
    binding: str = "method"  # or staticmethod, classmethod, property
    memoised: bool = False


@dataclass(eq=False)
class Class(Atom):
    name: str
    line: int
    bases: Value

    def lineage(self) -> Value:
        """In the order of look-up: a shared base comes after all that derive from it."""
        chain: list[Atom] = [self]
        for base in self.bases:
            chain += base.lineage() if isinstance(base, Class) else (base,)
        return join(reversed(chain))[::-1]


@dataclass(eq=False)
class Object(Atom):
    """An instance of one of the file's classes, or a container."""

    of: Class | None = None
    is_mapping: bool = False
    keys: dict[Atom, None] = field(default_factory=dict)  # all that it has had on any path, in order


@dataclass(frozen=True)
class Super(Atom):
    after: Class
    receiver: Value


@dataclass(frozen=True)
class Method(Atom):
    """A method that the file does not define, of a tensor, a string, a container or a module."""

    receiver: Atom
    name: str


@dataclass(frozen=True)
class Partial(Atom):
    """A bound method, or a functools.partial."""

    target: Value
    leading: tuple[Value, ...]
    keywords: tuple[tuple[str, Value], ...] = ()


@dataclass(frozen=True)
class Kernel(Atom):
    name: str
    line: int
    idle: bool = False  # it stores nothing
    returns: bool = False  # a call gives its output
    remarks: tuple[tuple[str, int, str], ...] = ()  # findings that hold if it is launched


@dataclass(frozen=True)
class Extension(Atom):
    """Compiled C++, or with `entry` one function of it."""

    source: str
    line: int
    entry: str = ""


@dataclass
class Call:
    line: int
    arguments: list[Value]
    keywords: dict[str, Value] = field(default_factory=dict)
    rest: Value = ()  # from a * or ** of unknown length

    def get(self, index: int, keyword: str = "") -> Value:
        return self.arguments[index] if index < len(self.arguments) else self.keywords.get(keyword, self.rest)

    def operands(self) -> list[Value]:
        return [*self.arguments, *self.keywords.values(), self.rest]

    def after(self, count: int) -> Call:
        return Call(self.line, self.arguments[count:], self.keywords, self.rest)


PLAIN: Value = (Foreign("<plain>"),)  # a number, a shape or the like, of unknown value
UNKNOWN: Value = (Foreign("<unknown>"),)
NONE: Value = (Constant(None),)


def join(*values: Iterable[Atom]) -> Value:
    return tuple(dict.fromkeys(atom for value in values for atom in value))


def only(kind: type[SomeAtom], value: Iterable[Atom]) -> list[SomeAtom]:
    return [atom for atom in value if isinstance(atom, kind)]


def strings(value: Iterable[Atom]) -> list[str]:
    return [atom.value for atom in only(Constant, value) if isinstance(atom.value, str)]


def known(value: Value) -> Constant | None:
    """The constant that the value is on every path."""
    return value[0] if len(value) == 1 and isinstance(value[0], Constant) and value[0].exact else None


def truth(value: Value) -> bool | None:
    answers = {_truth(atom) for atom in value}
    return answers.pop() if len(answers) == 1 else None


def _truth(atom: Atom) -> bool | None:
    if isinstance(atom, Constant):
        return bool(atom.value) if atom.exact else None
    return True if isinstance(atom, (Function, Class, Kernel, Extension)) else None
