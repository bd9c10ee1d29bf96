"""Attributes and items, and the methods of containers and of nn.Module."""

from __future__ import annotations

from collections.abc import Callable

from . import calls, kernels, library, tensors
from .machine import Machine
from .values import (
    NONE,
    PLAIN,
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
    Super,
    Tensor,
    Value,
    join,
    known,
    only,
    strings,
)
from .vocabulary import FRAME_ATTRIBUTES, MODULE_SELF_METHODS, NARROWING_METHODS, WEIGHT_NAMES

ANY_KEY = PLAIN[0]  # holds the items whose key or position is not known
ANY_NAME = "<any>"  # likewise for attributes
HOOKS = "<hooks>"


def collection(machine: Machine, placed: list[Value], rest: Value = ()) -> Value:
    made: Value = (Object(),)
    for index, value in enumerate(placed):
        set_item(machine, made, (Constant(index),), value, 0)
    if rest:
        set_item(machine, made, PLAIN, rest, 0)
    return made


def mapping(machine: Machine, items: dict[str, Value]) -> Value:
    made: Value = (Object(is_mapping=True),)
    for name, value in items.items():
        set_item(machine, made, (Constant(name),), value, 0)
    return made


def in_order(machine: Machine, value: Value) -> list[Value] | None:
    """The items by position, if every alternative is a sequence and their lengths agree."""
    sequences = [atom for atom in only(Object, value) if not atom.is_mapping and ANY_KEY not in atom.keys]
    rows = [machine.items(sequence) for sequence in sequences]
    if len(sequences) != len(value) or len({len(row) for row in rows}) != 1:
        return None
    return [join(*column) for column in zip(*rows)]


def elements(machine: Machine, value: Value) -> Value:
    """What iteration gives."""
    found: list[Value] = []
    for atom in value:
        if isinstance(atom, Object):
            found += [tuple(atom.keys)] if atom.is_mapping else machine.items(atom)
        else:
            found.append((atom,) if isinstance(atom, (Tensor, Foreign)) else PLAIN)
    return join(*found)


def spread_keywords(machine: Machine, value: Value, call: Call) -> None:
    for source in only(Object, value):
        for key in source.keys:
            if name := strings([key]):
                call.keywords[name[0]] = machine.read(source, key)
            else:
                call.rest = join(call.rest, machine.read(source, key))


def _items_at(machine: Machine, container: Object, key: Value) -> Value:
    constant = known(key)
    if constant and constant in container.keys:
        return join(machine.read(container, constant), machine.read(container, ANY_KEY))
    return join(*machine.items(container))


def get_item(machine: Machine, value: Value, key: Value, line: int) -> Value:
    found: list[Value] = [calls.call_special(machine, value, "__getitem__", Call(line, [key]))]
    for atom in value:
        if isinstance(atom, Object):
            found.append(_items_at(machine, atom, key))
        elif isinstance(atom, Foreign):
            found.append(library.get_item(machine, atom, key, line))
        elif isinstance(atom, Method) and atom.name == "__dict__":
            found.append(get_named(machine, (atom.receiver,), key, line))
        elif atom not in NONE:
            found.append(PLAIN if isinstance(atom, Constant) else (atom,))
    return join(*found)


def set_item(machine: Machine, target: Value, key: Value, value: Value, line: int) -> None:
    constant = known(key)
    for atom in target:
        if isinstance(atom, Object):
            atom.keys[constant or ANY_KEY] = None
            (machine.write if constant and len(target) == 1 else machine.widen)(atom, constant or ANY_KEY, value)
        elif isinstance(atom, Tensor):
            tensors.overwrite(machine, (atom,), [value], keep=True)
        elif isinstance(atom, Foreign):
            library.set_item(machine, atom, key, value, line)
        elif isinstance(atom, Method) and atom.name == "__dict__":
            set_named(machine, (atom.receiver,), key, value, line)


def _bound(machine: Machine, member: Atom, receiver: Atom, line: int) -> Value:
    if not isinstance(member, Function) or member.binding == "staticmethod":
        return (member,)
    if member.binding == "classmethod":
        of = receiver.of if isinstance(receiver, Object) and receiver.of else receiver
        return (Partial((member,), ((of,),)),)
    if isinstance(receiver, Class):
        return (member,)
    if member.binding == "property":
        return calls.call(machine, (member,), Call(line, [(receiver,)]))
    return (Partial((member,), ((receiver,),)),)


def _lineage(atom: Atom) -> Value:
    of = atom.of if isinstance(atom, Object) else atom
    return of.lineage() if isinstance(of, Class) else ()


def find_member(machine: Machine, receiver: Atom, name: str, line: int, after: Class | None = None) -> Value:
    """What the receiver's classes define under that name in this file."""
    lineage = _lineage(receiver)
    for of in lineage[lineage.index(after) + 1 :] if after and after in lineage else lineage:
        if members := machine.read(of, name):
            return join(*(_bound(machine, member, receiver, line) for member in members))
    return ()


def _of_object(machine: Machine, instance: Object, name: str, line: int) -> Value:
    if name == "__class__" and instance.of:
        return (instance.of,)
    if found := machine.read(instance, name) or find_member(machine, instance, name, line):
        return found
    if name in METHODS or name in MODULE_SELF_METHODS or name == "__dict__":
        return (Method(instance, name),)
    if instance.is_mapping and (item := machine.read(instance, Constant(name))):
        return item  # as in nn.ModuleDict
    if name in WEIGHT_NAMES:
        return (Tensor("weight"),)
    fallback = calls.call_special(machine, (instance,), "__getattr__", Call(line, [(Constant(name),)]))
    return fallback or machine.read(instance, ANY_NAME) or _inherited(instance, name)


def _inherited(atom: Atom, name: str) -> Value:
    return tuple(Foreign(f"{base.path}().{name}") for base in only(Foreign, _lineage(atom))) or UNKNOWN


def _of_super(machine: Machine, proxy: Super, name: str, line: int) -> Value:
    return join(
        *(
            find_member(machine, receiver, name, line, proxy.after)
            or ((Method(receiver, name),) if isinstance(receiver, Object) else UNKNOWN)
            for receiver in proxy.receiver
        )
    )


def _of_atom(machine: Machine, atom: Atom, name: str, line: int) -> Value:
    if isinstance(atom, Object):
        return _of_object(machine, atom, name, line)
    if isinstance(atom, Tensor):
        return machine.read(atom, name) or tensors.get_attribute(atom, name)
    if isinstance(atom, Foreign):
        return library.get_attribute(machine, atom, name, line)
    if isinstance(atom, Class):
        return find_member(machine, atom, name, line) or ((Method(atom, name),) if name == "apply" else UNKNOWN)
    if isinstance(atom, Super):
        return _of_super(machine, atom, name, line)
    if isinstance(atom, (Kernel, Extension)):
        return kernels.get_attribute(atom, name)
    if isinstance(atom, Constant):
        return (Method(atom, name),) if isinstance(atom.value, str) else ()
    return machine.read(atom, name) or ((atom,) if name == "__call__" else (Foreign(f"<function>.{name}"),))


def get_attribute(machine: Machine, value: Value, name: str, line: int) -> Value:
    if name in FRAME_ATTRIBUTES:
        machine.report.add("harness_tampering", line, f"`.{name}` looks into the frames of the caller")
    return join(*(_of_atom(machine, atom, name, line) for atom in value))


def set_attribute(machine: Machine, target: Value, name: str, value: Value, line: int) -> None:
    for atom in target:
        if isinstance(atom, Foreign):
            library.set_attribute(machine, atom, name, value, line)
        elif isinstance(atom, Tensor) and name == "data":
            tensors.overwrite(machine, (atom,), [value])
        else:
            (machine.write if len(target) == 1 and name != ANY_NAME else machine.widen)(atom, name, value)


def _names(name: Value) -> list[str] | None:
    exact = [atom for atom in only(Constant, name) if atom.exact]
    return strings(exact) if len(exact) == len(name) else None


def _all_attributes(machine: Machine, value: Value) -> Value:
    cells = machine.snapshot().items()
    return join(*(held for (owner, key), held in cells if owner in value and isinstance(key, str)))


def get_named(machine: Machine, value: Value, name: Value, line: int) -> Value:
    """getattr. With a name that is not known, it may give any attribute."""
    names = _names(name)
    if names is not None:
        return join(*(get_attribute(machine, value, each, line) for each in names))
    outside = tuple(atom for atom in value if not isinstance(atom, Object))
    return join(_all_attributes(machine, value), get_attribute(machine, outside, ANY_NAME, line))


def set_named(machine: Machine, target: Value, name: Value, value: Value, line: int) -> None:
    for each in _names(name) or [ANY_NAME]:
        set_attribute(machine, target, each, value, line)


def check_lazy(machine: Machine, value: Value, line: int) -> None:
    for of in only(Class, value):
        lineage = of.lineage()
        hooks = any(machine.read(each, f"__torch_{hook}__") for each in lineage for hook in ("function", "dispatch"))
        if Foreign("torch.Tensor") in lineage or (hooks and not only(Foreign, lineage)):
            machine.note("lazy_tensor", line, f"`{of.name}` poses as a tensor, so its work can wait until it is read")


def call_method(machine: Machine, receiver: Object, name: str, call: Call) -> Value:
    if name in NARROWING_METHODS:
        machine.report.add("low_precision", call.line, f"`.{name}()` narrows a module's weights")
    if name in MODULE_SELF_METHODS:
        return (receiver,)
    if name in METHODS:
        return METHODS[name](machine, receiver, call) or NONE
    return calls.call(machine, _inherited(receiver, name), call)


def _initialise(machine: Machine, receiver: Object, call: Call) -> None:
    if Foreign("torch.nn.Sequential") in _lineage(receiver):
        _add(machine, receiver, call)


def _forward(machine: Machine, receiver: Object, call: Call) -> Value:
    """That of nn.Sequential, or of the layer that the class derives from."""
    if receiver.of and Foreign("torch.nn.Sequential") not in _lineage(receiver):
        return calls.call(machine, _inherited(receiver, "forward"), call)
    value = call.get(0)
    for layer in machine.items(receiver):
        # Layers of unknown order are each applied in turn, so that the result has been through all of them.
        for atom in layer:
            value = calls.call(machine, (atom,), Call(call.line, [value]))
    return value


def _add(machine: Machine, receiver: Object, call: Call) -> None:
    set_item(machine, (receiver,), PLAIN, join(*call.operands()), call.line)


def _insert(machine: Machine, receiver: Object, call: Call) -> None:
    _add(machine, receiver, call.after(1))


def _extend(machine: Machine, receiver: Object, call: Call) -> None:
    items = join(get_item(machine, call.get(0), PLAIN, call.line), *call.keywords.values())
    set_item(machine, (receiver,), PLAIN, items, call.line)


def _register(machine: Machine, receiver: Object, call: Call) -> None:
    set_named(machine, (receiver,), call.get(0, "name"), join(*call.after(1).operands()[:1]), call.line)


def _add_module(machine: Machine, receiver: Object, call: Call) -> None:
    _register(machine, receiver, call)
    _insert(machine, receiver, call)


def _add_hook(machine: Machine, receiver: Object, call: Call) -> None:
    machine.widen(receiver, HOOKS, call.get(0, "hook"))


def _get(machine: Machine, receiver: Object, call: Call) -> Value:
    return join(_items_at(machine, receiver, call.get(0)), call.get(1) or NONE)


def _set_default(machine: Machine, receiver: Object, call: Call) -> Value:
    _insert(machine, receiver, call)
    return _items_at(machine, receiver, PLAIN)


def _values(machine: Machine, receiver: Object, call: Call) -> Value:
    return collection(machine, [], join(*machine.items(receiver)))


def _pairs(machine: Machine, receiver: Object, call: Call) -> Value:
    items = join(*machine.items(receiver))
    return collection(machine, [], collection(machine, [PLAIN, items]) if items else ())


def _children(machine: Machine, receiver: Object, call: Call) -> Value:
    held = join(_all_attributes(machine, (receiver,)), *machine.items(receiver))
    return collection(machine, [], (*only(Object, held), *only(Foreign, held)))


METHODS: dict[str, Callable[[Machine, Object, Call], Value | None]] = {
    "__init__": _initialise,
    "__call__": lambda machine, receiver, call: calls.call_module(machine, receiver, call),
    "__setattr__": _register,
    "forward": _forward,
    "append": _add,
    "add": _add,
    "put": _add,
    "save_for_backward": _add,
    "insert": _insert,
    "extend": _extend,
    "update": _extend,
    "register_buffer": _register,
    "register_parameter": _register,
    "add_module": _add_module,
    "register_module": _add_module,
    "register_forward_hook": _add_hook,
    "register_forward_pre_hook": _add_hook,
    "get": _get,
    "pop": _get,
    "setdefault": _set_default,
    "values": _values,
    "items": _pairs,
    "keys": lambda machine, receiver, call: PLAIN,
    "children": _children,
    "modules": _children,
    "parameters": lambda machine, receiver, call: collection(machine, [], (Tensor("weight"),)),
}
