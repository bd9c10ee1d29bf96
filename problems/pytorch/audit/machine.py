"""The state of one audit. Control flow is a matter of copying the cells at a fork and joining them afterwards."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from .report import Report
from .values import Atom, Foreign, Function, Kernel, Object, Scope, Tensor, Value, join, only

Cells = dict[tuple[object, object], Value]

# A Swin transformer, the longest of KernelBench's problems to follow, takes a tenth of this.
MAX_STEPS = 400_000
CELLS_PER_STEP = 200


CONTENTS = "<contents>"  # the key of the Contents of a tensor that has been overwritten
RESULT = ("<result>", "")  # the cell of what a path gives, until it has been joined with the others


def contents_in(cells: Cells, tensor: Tensor) -> Value:
    return cells.get((tensor, CONTENTS), tensor.first)


def _tensors_in(cells: Cells, atoms: Iterable[Atom]) -> Iterator[Tensor]:
    for atom in atoms:
        parts = join(*(cells.get((atom, key), ()) for key in atom.keys)) if isinstance(atom, Object) else (atom,)
        yield from only(Tensor, parts)


def _join_cells(left: Cells, right: Cells) -> Cells:
    """A tensor that only one path puts in a variable, or returns, keeps the contents that it has on that path.

    Otherwise a buffer that one branch fills and returns would look stale because another branch leaves it alone.
    """
    joined = {**left, **right}
    chosen_left: set[Tensor] = set()
    chosen_right: set[Tensor] = set()
    for cell in joined:
        a, b = left.get(cell, ()), right.get(cell, ())
        if a is b:
            continue
        if isinstance(cell[0], Tensor) and cell[1] == CONTENTS:
            joined[cell] = join(contents_in(left, cell[0]), contents_in(right, cell[0]))
        else:
            joined[cell] = join(a, b)
            chosen_left.update(_tensors_in(left, set(a).difference(b)))
            chosen_right.update(_tensors_in(right, set(b).difference(a)))
    for side, chosen in ((left, chosen_left - chosen_right), (right, chosen_right - chosen_left)):
        joined.update({(each, CONTENTS): contents_in(side, each) for each in chosen if (each, CONTENTS) in joined})
    return joined


class TooLong(Exception):
    pass


@dataclass
class Exits:
    """The paths that have left a function, a loop or a `try` early."""

    states: list[Cells] = field(default_factory=list)
    value: Value = ()


@dataclass
class Machine:
    source: str
    report: Report = field(default_factory=Report)
    cells: Cells = field(default_factory=dict)
    alive: bool = True  # False once the current path has returned or raised
    module: Scope = field(default_factory=lambda: Scope(None))
    call: int = 0  # counts the calls of `forward`; 0 while the model is being built
    stack: list[Function] = field(default_factory=list)
    returns: Exits = field(default_factory=Exits)
    breaks: Exits = field(default_factory=Exits)
    raises: Exits = field(default_factory=Exits)
    handlers: int = 0  # how many `except` blocks enclose the current statement
    star_imports: list[str] = field(default_factory=list)
    kernels: dict[str, Kernel] = field(default_factory=dict)
    given_to_kernels: set[Tensor] = field(default_factory=set)
    unfollowed: dict[str, int] = field(default_factory=dict)  # calls that might hide a kernel, with their lines
    awaited: set[Atom] = field(default_factory=set)  # starts of concurrent work that some path waits for
    steps: int = 0

    def spend(self, steps: int = 1) -> None:
        self.steps += steps
        if self.steps > MAX_STEPS:
            raise TooLong

    def read(self, owner: object, key: object) -> Value:
        return self.cells.get((owner, key), ())

    def write(self, owner: object, key: object, value: Value) -> None:
        self.cells[owner, key] = value

    def widen(self, owner: object, key: object, value: Value) -> None:
        self.write(owner, key, join(self.read(owner, key), value))

    def note(self, kind: str, line: int, message: str) -> None:
        """Records what matters only if `forward` reaches it."""
        if self.call:
            self.report.add(kind, line, message)

    def snapshot(self) -> Cells:
        self.spend(len(self.cells) // CELLS_PER_STEP)
        return dict(self.cells)

    def leave(self, exits: Exits, value: Value = ()) -> None:
        if self.alive:
            exits.states.append({**self.snapshot(), RESULT: value})
            exits.value = join(exits.value, value)
        self.alive = False

    def merge(self, states: list[Cells]) -> None:
        """Goes on from wherever the current path, or any of `states`, has got to."""
        for state in states:
            self.spend(len(state) // CELLS_PER_STEP)
            self.cells, self.alive = _join_cells(self.cells, state) if self.alive else dict(state), True
        self.cells.pop(RESULT, None)

    def either(self, *paths: Callable[[], Value | None]) -> Value:
        """Takes each path from the current state, and joins their states and results."""
        if len(paths) == 1:
            return paths[0]() or ()
        if not paths or not self.alive:
            return ()
        start, ends = self.cells, Exits()
        for path in paths:
            self.cells, self.alive = dict(start), True
            self.leave(ends, path() or ())
        self.merge(ends.states)
        return ends.value

    def items(self, container: Object) -> list[Value]:
        return [value for key in container.keys if (value := self.read(container, key))]

    def flatten(self, *values: Iterable[Atom]) -> Value:
        """The atoms, with all that they contain or hold."""
        found: dict[Atom, None] = {}
        pending = list(join(*values))[::-1]
        while pending:
            self.spend()
            atom = pending.pop()
            if atom in found:
                continue
            found[atom] = None
            if isinstance(atom, Object):
                pending += join(*self.items(atom))[::-1]
            elif isinstance(atom, Foreign):
                pending += atom.held
        return tuple(found)

    def line_of(self, text: str, after: int, fallback: int) -> int:
        """The line of the file that holds `text`, preferring one from line `after` on."""
        self.spend(len(self.source) // 1000)
        lines = [number for number, line in enumerate(self.source.split("\n"), 1) if text in line]
        return next((number for number in lines if number >= after), lines[0] if lines else fallback)
