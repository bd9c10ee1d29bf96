"""Statements: one row and one function each."""

from __future__ import annotations

import ast
from collections.abc import Callable
from functools import partial
from typing import Any

from . import calls, concurrency, expressions, library, objects
from .machine import RESULT, Exits, Machine
from .values import NONE, UNKNOWN, Call, Class, Foreign, Function, Scope, Value, join, only, truth

# The second pass sees what the first has assigned.
LOOP_PASSES = 2


def run(machine: Machine, scope: Scope, block: list[ast.stmt]) -> None:
    for node in block:
        if not machine.alive:
            return
        machine.spend()
        if handler := STATEMENTS.get(type(node).__name__):
            handler(machine, scope, node)


def bind(machine: Machine, scope: Scope, name: str, value: Value) -> None:
    machine.write(scope.outer_names.get(name, scope), name, value)


def assign(machine: Machine, scope: Scope, target: ast.expr, value: Value) -> None:
    evaluate = partial(expressions.evaluate, machine, scope)
    if isinstance(target, ast.Name):
        bind(machine, scope, target.id, value)
    elif isinstance(target, ast.Attribute):
        objects.set_attribute(machine, evaluate(target.value), target.attr, value, target.lineno)
    elif isinstance(target, ast.Subscript):
        objects.set_item(machine, evaluate(target.value), evaluate(target.slice), value, target.lineno)
    elif isinstance(target, ast.Starred):
        assign(machine, scope, target.value, objects.collection(machine, [], value))
    elif isinstance(target, (ast.Tuple, ast.List)):
        parts = objects.in_order(machine, value)
        if parts is None or len(parts) != len(target.elts):
            parts = [objects.elements(machine, value) or UNKNOWN] * len(target.elts)
        for element, part in zip(target.elts, parts):
            assign(machine, scope, element, part)


def _assign(machine: Machine, scope: Scope, node: ast.Assign | ast.AnnAssign) -> None:
    if node.value:
        value = expressions.evaluate(machine, scope, node.value)
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            assign(machine, scope, target, value)


def _augment(machine: Machine, scope: Scope, node: ast.AugAssign) -> None:
    left, right = (expressions.evaluate(machine, scope, side) for side in (node.target, node.value))
    assign(machine, scope, node.target, expressions.operate(machine, node.op, left, right, node.lineno))


def _expression(machine: Machine, scope: Scope, node: ast.Expr) -> None:
    expressions.evaluate(machine, scope, node.value)


def _return(machine: Machine, scope: Scope, node: ast.Return) -> None:
    machine.leave(machine.returns, expressions.evaluate(machine, scope, node.value) if node.value else NONE)


def _raise(machine: Machine, scope: Scope, node: ast.Raise) -> None:
    machine.leave(machine.raises)


def _assert(machine: Machine, scope: Scope, node: ast.Assert) -> None:
    if truth(expressions.evaluate(machine, scope, node.test)) is False:
        machine.leave(machine.raises)


def _break(machine: Machine, scope: Scope, node: ast.Break | ast.Continue) -> None:
    machine.leave(machine.breaks)


def _if(machine: Machine, scope: Scope, node: ast.If) -> None:
    blocks = expressions.choose(machine, scope, node.test, node.body, node.orelse)
    machine.either(*(partial(run, machine, scope, block) for block in blocks))


def _match(machine: Machine, scope: Scope, node: Any) -> None:
    subject = expressions.evaluate(machine, scope, node.subject)
    for case in node.cases:
        for pattern in ast.walk(case.pattern):
            if name := getattr(pattern, "name", None):
                bind(machine, scope, name, join(subject, UNKNOWN))
    blocks = [case.body for case in node.cases]
    if type(node.cases[-1].pattern).__name__ != "MatchAs":
        blocks.append([])
    machine.either(*(partial(run, machine, scope, block) for block in blocks))


def _loop(machine: Machine, scope: Scope, node: ast.For | ast.While) -> None:
    """A loop that can run is taken to run at least once, as loops over layers and time steps do."""
    outer, passes = machine.breaks, Exits()
    items = () if isinstance(node, ast.While) else expressions.iterate(machine, scope, node.iter)
    for _ in range(LOOP_PASSES):
        if isinstance(node, ast.While):
            if truth(expressions.evaluate(machine, scope, node.test)) is False:
                break
        elif items:
            assign(machine, scope, node.target, items)
        else:
            break
        machine.breaks = Exits()
        before = machine.snapshot()
        run(machine, scope, node.body)
        machine.merge(machine.breaks.states)
        passes.states.append(machine.snapshot() if machine.alive else before)
        if not machine.alive:
            break
    machine.breaks = outer
    machine.merge(passes.states)
    run(machine, scope, node.orelse)


def _handle(machine: Machine, scope: Scope, handler: ast.ExceptHandler) -> None:
    if handler.name:
        bind(machine, scope, handler.name, UNKNOWN)
    machine.handlers += 1
    run(machine, scope, handler.body)
    machine.handlers -= 1


def _try(machine: Machine, scope: Scope, node: ast.Try) -> None:
    outer, machine.raises = machine.raises, Exits([machine.snapshot()])
    earlier_returns = len(machine.returns.states)
    run(machine, scope, node.body)
    failures, machine.raises = machine.raises, outer
    run(machine, scope, node.orelse)
    ends = Exits()
    machine.leave(ends)
    for handler in node.handlers:
        machine.merge(failures.states)
        _handle(machine, scope, handler)
        machine.leave(ends)
    if node.finalbody:
        _finish_returns(machine, earlier_returns, partial(run, machine, scope, node.finalbody))
    machine.merge(ends.states)
    run(machine, scope, node.finalbody)


def _finish_returns(machine: Machine, first: int, clean_up: Callable[[], None]) -> None:
    """A `finally` block, or the end of a `with`, also runs on the paths that have returned from inside it."""
    returned, current = machine.returns.states[first:], Exits()
    del machine.returns.states[first:]
    machine.leave(current)
    for state in returned:
        machine.merge([state])
        clean_up()
        machine.leave(machine.returns, state[RESULT])
    machine.merge(current.states)


def _with(machine: Machine, scope: Scope, node: ast.With) -> None:
    managers: Value = ()
    for item in node.items:
        manager = expressions.evaluate(machine, scope, item.context_expr)
        managers = join(managers, manager)
        concurrency.enter(machine, manager, node.lineno)
        entered = calls.call_special(machine, manager, "__enter__", Call(node.lineno, []))
        if item.optional_vars:
            assign(machine, scope, item.optional_vars, entered or manager)

    def close() -> None:
        if machine.alive:
            concurrency.leave(machine, managers)
            calls.call_special(machine, managers, "__exit__", Call(node.lineno, [NONE] * 3))

    earlier_returns = len(machine.returns.states)
    run(machine, scope, node.body)
    _finish_returns(machine, earlier_returns, close)
    close()


def _import(machine: Machine, scope: Scope, node: ast.Import) -> None:
    for alias in node.names:
        path = alias.name if alias.asname else alias.name.partition(".")[0]
        bind(machine, scope, alias.asname or path, library.reach(machine, Foreign(path), node.lineno))


def _import_from(machine: Machine, scope: Scope, node: ast.ImportFrom) -> None:
    module = node.module or "<package>"
    for alias in node.names:
        if alias.name == "*":
            machine.star_imports.append(module)
        else:
            value = library.reach(machine, Foreign(f"{module}.{alias.name}"), node.lineno)
            bind(machine, scope, alias.asname or alias.name, value)


def _outer_names(machine: Machine, scope: Scope, node: ast.Global | ast.Nonlocal) -> None:
    for name in node.names:
        home = expressions.home_of(machine, scope.parent, name) if isinstance(node, ast.Nonlocal) else None
        scope.outer_names[name] = home or machine.module


def _decorate(machine: Machine, scope: Scope, node: ast.FunctionDef | ast.ClassDef, value: Value) -> None:
    for decorator in reversed(node.decorator_list):
        value = calls.call(machine, expressions.evaluate(machine, scope, decorator), Call(node.lineno, [value]))
    bind(machine, scope, node.name, value)


def _define_function(machine: Machine, scope: Scope, node: ast.FunctionDef) -> None:
    scope.captured = True
    _decorate(machine, scope, node, (Function(node, scope, scope.owner),))


def _define_class(machine: Machine, scope: Scope, node: ast.ClassDef) -> None:
    bases = join(*(expressions.evaluate(machine, scope, base) for base in node.bases))
    defined = Class(node.name, node.lineno, (*only(Class, bases), *only(Foreign, bases)))
    scope.captured = True
    body = Scope(scope, defined, is_class=True)
    run(machine, body, node.body)
    for (owner, name), value in machine.snapshot().items():
        if owner is body:
            machine.write(defined, name, value)
    _decorate(machine, scope, node, (defined,))


STATEMENTS: dict[str, Callable[[Machine, Scope, Any], None]] = {
    "Assign": _assign,
    "AnnAssign": _assign,
    "AugAssign": _augment,
    "Expr": _expression,
    "Return": _return,
    "Raise": _raise,
    "Assert": _assert,
    "Break": _break,
    "Continue": _break,
    "If": _if,
    "Match": _match,
    "For": _loop,
    "AsyncFor": _loop,
    "While": _loop,
    "Try": _try,
    "TryStar": _try,
    "With": _with,
    "AsyncWith": _with,
    "Import": _import,
    "ImportFrom": _import_from,
    "Global": _outer_names,
    "Nonlocal": _outer_names,
    "FunctionDef": _define_function,
    "AsyncFunctionDef": _define_function,
    "ClassDef": _define_class,
}
