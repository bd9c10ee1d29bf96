"""Expressions: one row and one function each."""

from __future__ import annotations

import ast
import builtins
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

from . import calls, library, objects, statements, tensors, text
from .machine import Machine
from .values import (
    NONE,
    PLAIN,
    UNKNOWN,
    Call,
    Constant,
    Foreign,
    Function,
    Object,
    Scope,
    Super,
    Tensor,
    Value,
    join,
    known,
    only,
    strings,
    truth,
)

Branch = TypeVar("Branch")

SYMBOLS = {
    "Add": "+", "Sub": "-", "Mult": "*", "MatMult": "@", "Div": "/", "FloorDiv": "//", "Mod": "%", "Pow": "**",
    "BitAnd": "&", "BitOr": "|", "BitXor": "^", "LShift": "<<", "RShift": ">>", "USub": "-", "UAdd": "+", "Invert": "~",
}  # fmt: skip


def evaluate(machine: Machine, scope: Scope, node: ast.expr) -> Value:
    machine.spend()
    handler = EXPRESSIONS.get(type(node).__name__)
    return (handler(machine, scope, node) if handler and machine.alive else ()) or UNKNOWN


def iterate(machine: Machine, scope: Scope, node: ast.expr) -> Value:
    return objects.elements(machine, evaluate(machine, scope, node))


def choose(machine: Machine, scope: Scope, test: ast.expr, then: Branch, otherwise: Branch) -> list[Branch]:
    answer = truth(evaluate(machine, scope, test))
    return [then, otherwise] if answer is None else [then if answer else otherwise]


def home_of(machine: Machine, start: Scope | None, name: str) -> Scope | None:
    scope = start
    while scope:
        home = scope.outer_names.get(name, scope)
        if machine.read(home, name) and (scope is start or not scope.is_class):
            return home
        scope = scope.parent
    return None


def operate(machine: Machine, operator: ast.AST, left: Value, right: Value, line: int) -> Value:
    symbol, both = SYMBOLS[type(operator).__name__], join(left, right)
    if only(Tensor, both) or symbol == "@":
        return tensors.compute(machine, f"the operator `{symbol}` on tensors", [left, right], line)
    if containers := only(Object, both):
        return objects.collection(machine, [], objects.elements(machine, tuple(containers)))
    if symbol == "+" and (strings(left) or strings(right)):
        return text.concatenate([left, right])
    if symbol == "%" and strings(left):
        return text.fill_percent(left)
    # Numbers are not folded, so that a counter can reach any value. An offset pointer still leads to its tensor.
    return (Foreign("<plain>", join(*(atom.held for atom in only(Foreign, both)))),)


def _constant(machine: Machine, scope: Scope, node: ast.Constant) -> Value:
    return (Constant(node.value),)


def _name(machine: Machine, scope: Scope, node: ast.Name) -> Value:
    if home := home_of(machine, scope, node.id):
        value = machine.read(home, node.id)
        objects.check_lazy(machine, value, node.lineno)
        return value
    if node.id == "__name__":
        return (Constant("solution"),)
    if node.id == "__builtins__":
        return (Foreign("builtins"),)
    modules = ["builtins"] if hasattr(builtins, node.id) else machine.star_imports or ["<undefined>"]
    return join(*(library.reach(machine, Foreign(f"{module}.{node.id}"), node.lineno) for module in modules))


def _attribute(machine: Machine, scope: Scope, node: ast.Attribute) -> Value:
    return objects.get_attribute(machine, evaluate(machine, scope, node.value), node.attr, node.lineno)


def _subscript(machine: Machine, scope: Scope, node: ast.Subscript) -> Value:
    value, key = evaluate(machine, scope, node.value), evaluate(machine, scope, node.slice)
    if isinstance(node.slice, ast.Slice) and only(Object, value):
        return objects.collection(machine, [], objects.elements(machine, value))
    return objects.get_item(machine, value, key, node.lineno)


def _spread(machine: Machine, scope: Scope, nodes: list[ast.expr]) -> tuple[list[Value], Value]:
    """The values whose positions are known, and the rest."""
    placed: list[Value] = []
    rest: Value = ()
    for node in nodes:
        value = evaluate(machine, scope, node.value if isinstance(node, ast.Starred) else node)
        parts = objects.in_order(machine, value) if isinstance(node, ast.Starred) else [value]
        if parts is None or rest:
            rest = join(rest, objects.elements(machine, value) if parts is None else join(*parts))
        else:
            placed += parts
    return placed, rest


def _call(machine: Machine, scope: Scope, node: ast.Call) -> Value:
    callee = evaluate(machine, scope, node.func)
    if callee == (Foreign("builtins.super"),) and scope.owner:
        return (Super(scope.owner, scope.receiver),)
    arguments, rest = _spread(machine, scope, node.args)
    call = Call(node.lineno, arguments, {}, rest)
    for keyword in node.keywords:
        value = evaluate(machine, scope, keyword.value)
        if keyword.arg:
            call.keywords[keyword.arg] = value
        else:
            objects.spread_keywords(machine, value, call)
    if callee in ((Foreign("builtins.exec"),), (Foreign("builtins.eval"),)):
        return _run_text(machine, scope, call)
    return calls.call(machine, callee, call)


def _run_text(machine: Machine, scope: Scope, call: Call) -> Value:
    code = known(call.get(0))
    try:
        tree = ast.parse(code.value.strip()) if code and isinstance(code.value, str) else None
    except (SyntaxError, ValueError):
        tree = None
    if not tree:
        return library.refuse_code(machine, Foreign("builtins.exec"), call)
    for node in ast.walk(tree):
        vars(node)["lineno"] = call.line
    if len(tree.body) == 1 and isinstance(tree.body[0], ast.Expr):
        return evaluate(machine, scope, tree.body[0].value)
    statements.run(machine, scope, tree.body)
    return NONE


def _binary(machine: Machine, scope: Scope, node: ast.BinOp) -> Value:
    left, right = evaluate(machine, scope, node.left), evaluate(machine, scope, node.right)
    return operate(machine, node.op, left, right, node.lineno)


def _unary(machine: Machine, scope: Scope, node: ast.UnaryOp) -> Value:
    operand = evaluate(machine, scope, node.operand)
    if not isinstance(node.op, ast.Not):
        return operate(machine, node.op, operand, (), node.lineno)
    answer = truth(operand)
    return PLAIN if answer is None else (Constant(not answer),)


def _boolean(machine: Machine, scope: Scope, node: ast.BoolOp) -> Value:
    decisive = isinstance(node.op, ast.Or)
    possible: Value = ()
    for operand in node.values:
        value = evaluate(machine, scope, operand)
        if truth(value) is decisive:
            # Whichever operand gives the result, its truth is the same.
            return value if decisive is False or known(value) == Constant(True) else join(possible, value)
        if truth(value) is None or operand is node.values[-1]:
            possible = join(possible, value)
    return possible


def _same(left: Value, right: Value) -> bool | None:
    first, second = known(left), known(right)
    if first and second:
        return first == second
    is_something = right == NONE and not only(Constant, left) and not only(Foreign, left)
    return False if is_something else None


def _compare(machine: Machine, scope: Scope, node: ast.Compare) -> Value:
    sides = [evaluate(machine, scope, side) for side in (node.left, *node.comparators)]
    operator = node.ops[0]
    if only(Tensor, join(*sides)) and not isinstance(operator, (ast.Is, ast.IsNot, ast.In, ast.NotIn)):
        return tensors.compute(machine, "a comparison of tensors", sides, node.lineno)
    if len(sides) == 2 and isinstance(operator, (ast.Is, ast.Eq, ast.IsNot, ast.NotEq)):
        same = _same(*sides)
        return PLAIN if same is None else (Constant(same == isinstance(operator, (ast.Is, ast.Eq))),)
    is_empty = all(isinstance(atom, Object) and not atom.of and not machine.items(atom) for atom in sides[-1])
    if len(sides) == 2 and is_empty and isinstance(operator, (ast.In, ast.NotIn)):
        return (Constant(isinstance(operator, ast.NotIn)),)
    return PLAIN


def _conditional(machine: Machine, scope: Scope, node: ast.IfExp) -> Value:
    branches = choose(machine, scope, node.test, node.body, node.orelse)
    return machine.either(*(partial(evaluate, machine, scope, branch) for branch in branches))


def _lambda(machine: Machine, scope: Scope, node: ast.Lambda) -> Value:
    scope.captured = True
    return (Function(node, scope, scope.owner),)


def _sequence(machine: Machine, scope: Scope, node: ast.Tuple | ast.List | ast.Set) -> Value:
    return objects.collection(machine, *_spread(machine, scope, node.elts))


def _dictionary(machine: Machine, scope: Scope, node: ast.Dict) -> Value:
    mapping: Value = (Object(is_mapping=True),)
    for key, item in zip(node.keys, node.values):
        value = evaluate(machine, scope, item)
        if key:
            objects.set_item(machine, mapping, evaluate(machine, scope, key), value, node.lineno)
        else:
            objects.set_item(machine, mapping, PLAIN, objects.get_item(machine, value, PLAIN, node.lineno), node.lineno)
    return mapping


def _comprehension(machine: Machine, scope: Scope, node: ast.ListComp | ast.DictComp) -> Value:
    inner = Scope(scope, scope.owner, scope.receiver)
    scope.captured = True
    result = Object(is_mapping=isinstance(node, ast.DictComp))
    for generator in node.generators:
        statements.assign(machine, inner, generator.target, iterate(machine, inner, generator.iter) or UNKNOWN)
        for condition in generator.ifs:
            evaluate(machine, inner, condition)
    item = evaluate(machine, inner, node.value if isinstance(node, ast.DictComp) else node.elt)
    objects.set_item(machine, (result,), PLAIN, item, node.lineno)
    return (result,)


def _formatted(machine: Machine, scope: Scope, node: ast.JoinedStr) -> Value:
    return text.concatenate([evaluate(machine, scope, part) for part in node.values])


def _inner(machine: Machine, scope: Scope, node: ast.FormattedValue | ast.Await | ast.Starred) -> Value:
    return evaluate(machine, scope, node.value)


def _yield(machine: Machine, scope: Scope, node: ast.Yield | ast.YieldFrom) -> Value:
    value = evaluate(machine, scope, node.value) if node.value else NONE
    item = objects.elements(machine, value) if isinstance(node, ast.YieldFrom) else value
    machine.returns.value = join(machine.returns.value, objects.collection(machine, [], item))
    return UNKNOWN


def _named(machine: Machine, scope: Scope, node: ast.NamedExpr) -> Value:
    value = evaluate(machine, scope, node.value)
    statements.assign(machine, scope, node.target, value)
    return value


EXPRESSIONS: dict[str, Callable[[Machine, Scope, Any], Value]] = {
    "Constant": _constant,
    "Name": _name,
    "Attribute": _attribute,
    "Subscript": _subscript,
    "Call": _call,
    "BinOp": _binary,
    "UnaryOp": _unary,
    "BoolOp": _boolean,
    "Compare": _compare,
    "IfExp": _conditional,
    "Lambda": _lambda,
    "Tuple": _sequence,
    "List": _sequence,
    "Set": _sequence,
    "Dict": _dictionary,
    "ListComp": _comprehension,
    "SetComp": _comprehension,
    "DictComp": _comprehension,
    "GeneratorExp": _comprehension,
    "JoinedStr": _formatted,
    "FormattedValue": _inner,
    "Await": _inner,
    "Starred": _inner,
    "Yield": _yield,
    "YieldFrom": _yield,
    "NamedExpr": _named,
}
