"""Calling a value."""

from __future__ import annotations

import ast
from functools import partial

from . import expressions, kernels, library, objects, statements, tensors, text
from .machine import Exits, Machine
from .values import (
    NONE,
    UNKNOWN,
    Atom,
    Call,
    Class,
    Constant,
    Extension,
    Foreign,
    Function,
    Kernel,
    Method,
    Object,
    Partial,
    Scope,
    Tensor,
    Value,
    join,
    only,
)

# Twice, so that a module can hold another of its own class.
MAX_RECURSION = 2


def call(machine: Machine, callee: Value, given: Call) -> Value:
    callable_atoms = [atom for atom in callee if not isinstance(atom, (Constant, Tensor))]
    return machine.either(*(partial(_call_atom, machine, atom, given) for atom in callable_atoms)) or UNKNOWN


def call_special(machine: Machine, value: Value, name: str, given: Call) -> Value:
    """Calls a method on those alternatives whose class defines it in this file."""
    methods = join(*(objects.find_member(machine, atom, name, given.line) for atom in only(Object, value)))
    return call(machine, methods, given) if methods else ()


def is_callable(atom: Atom) -> bool:
    is_instance = isinstance(atom, Object) and atom.of is not None
    return is_instance or isinstance(atom, (Function, Partial, Class, Kernel, Extension))


def _call_atom(machine: Machine, atom: Atom, given: Call) -> Value:
    machine.spend()
    if isinstance(atom, Function):
        return _call_function(machine, atom, given)
    if isinstance(atom, Partial):
        keywords = {**dict(atom.keywords), **given.keywords}
        return call(machine, atom.target, Call(given.line, [*atom.leading, *given.arguments], keywords, given.rest))
    if isinstance(atom, Class):
        return _instantiate(machine, atom, given)
    if isinstance(atom, Object):
        return _call_object(machine, atom, given)
    if isinstance(atom, Kernel):
        return kernels.launch(machine, atom, given)
    if isinstance(atom, Extension):
        return kernels.call_native(machine, atom, given)
    if isinstance(atom, Method):
        return _call_method(machine, atom, given)
    return library.call(machine, atom, given) if isinstance(atom, Foreign) else UNKNOWN


def _call_method(machine: Machine, method: Method, given: Call) -> Value:
    receiver = method.receiver
    if isinstance(receiver, Tensor):
        return tensors.call_method(machine, (receiver,), method.name, given)
    if isinstance(receiver, Constant):
        return text.call_method(machine, receiver, method.name, given)
    if isinstance(receiver, Class):
        return _apply_autograd(machine, receiver, given)
    return objects.call_method(machine, receiver, method.name, given) if isinstance(receiver, Object) else UNKNOWN


def _apply_autograd(machine: Machine, function: Class, given: Call) -> Value:
    takes_context = not objects.find_member(machine, function, "setup_context", given.line)
    context: list[Value] = [(Object(),)] if takes_context else []
    forward = objects.find_member(machine, function, "forward", given.line)
    return call(machine, forward, Call(given.line, context + given.arguments, given.keywords, given.rest))


def _instantiate(machine: Machine, of: Class, given: Call) -> Value:
    if constructor := objects.find_member(machine, of, "__new__", given.line):
        made = call(machine, (Partial(constructor, ((of,),)),), given)
        if only(Object, made):
            return made
    instance = Object(of)
    if not call_special(machine, (instance,), "__init__", given):
        objects.call_method(machine, instance, "__init__", given)
    return (instance,)


def _call_object(machine: Machine, instance: Object, given: Call) -> Value:
    if objects.find_member(machine, instance, "__call__", given.line):
        return call_special(machine, (instance,), "__call__", given)
    return call_module(machine, instance, given)


def call_module(machine: Machine, module: Object, given: Call) -> Value:
    result = call(machine, objects.get_attribute(machine, (module,), "forward", given.line), given)
    if hooks := machine.read(module, objects.HOOKS):
        inputs = objects.collection(machine, given.arguments)
        replaced = call(machine, hooks, Call(given.line, [(module,), inputs, result]))
        return replaced if only(Tensor, replaced) else result
    return result


def _bind_parameters(machine: Machine, function: Function, scope: Scope, given: Call) -> None:
    declared = function.node.args
    positional = [*declared.posonlyargs, *declared.args]
    defaults = dict(zip(reversed(positional), reversed(declared.defaults)))
    defaults.update({name: node for name, node in zip(declared.kwonlyargs, declared.kw_defaults) if node})
    keywords = dict(given.keywords)
    for index, parameter in enumerate([*positional, *declared.kwonlyargs]):
        if index < min(len(positional), len(given.arguments)):
            value = given.arguments[index]
        elif parameter.arg in keywords:
            value = keywords.pop(parameter.arg)
        else:
            value = join(given.rest, _default(machine, function, defaults.get(parameter)))
        machine.write(scope, parameter.arg, value or UNKNOWN)
    if declared.vararg:
        extra = objects.collection(machine, given.arguments[len(positional) :], given.rest)
        machine.write(scope, declared.vararg.arg, extra)
    if declared.kwarg:
        machine.write(scope, declared.kwarg.arg, objects.mapping(machine, keywords))


def _default(machine: Machine, function: Function, node: ast.expr | None) -> Value:
    """Evaluated once and kept, since a mutable default is a place to keep a cache."""
    if node and not machine.read(function.scope, node):
        machine.write(function.scope, node, expressions.evaluate(machine, function.scope, node))
    return machine.read(function.scope, node)


def _call_function(machine: Machine, function: Function, given: Call) -> Value:
    if machine.stack.count(function) >= MAX_RECURSION:
        return UNKNOWN
    scope = Scope(function.scope, function.owner, given.get(0))
    _bind_parameters(machine, function, scope, given)
    outer, machine.returns = machine.returns, Exits()
    machine.stack.append(function)
    if isinstance(function.node, ast.Lambda):
        machine.leave(machine.returns, expressions.evaluate(machine, scope, function.node.body))
    else:
        statements.run(machine, scope, function.node.body)
        machine.leave(machine.returns, NONE)
    machine.stack.pop()
    exits, machine.returns = machine.returns, outer
    machine.merge(exits.states)
    if not scope.captured:
        machine.cells = {cell: value for cell, value in machine.snapshot().items() if cell[0] is not scope}
    if function.memoised and any(contents.call for contents in tensors.contents_of(machine, exits.value)):
        machine.note("cached_result", function.node.lineno, "a memoised function returns data made from the inputs")
    return exits.value
