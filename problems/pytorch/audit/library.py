"""All that leaves the file: reading, assigning and calling what was imported. Calls are one row each, by path."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace

from . import calls, concurrency, kernels, objects, tensors
from .concurrency import STREAM, THREAD
from .machine import Machine
from .values import (
    NONE,
    PLAIN,
    UNKNOWN,
    Call,
    Constant,
    Extension,
    Foreign,
    Function,
    Kernel,
    Method,
    Object,
    Partial,
    Tensor,
    Value,
    join,
    only,
    strings,
    truth,
)
from .vocabulary import MODULE_SELF_METHODS, NARROWING_METHODS, PASSIVE_LAYERS, WEIGHT_NAMES

Handler = Callable[[Machine, Foreign, Call], Value]

MAX_PATH = 120
GLOBALS = "builtins.globals()"
OPERATORS = "<operators>"

INSPECTION = re.compile(
    r"gc\.get_(objects|referrers|referents)|inspect\.(stack|currentframe|getouterframes|trace)"
    r"|sys\.(_getframe|_current_frames|settrace|setprofile)|traceback\.walk_stack|__main__|ctypes\.pythonapi"
)
HARNESS = re.compile(
    r"(torch|time|timeit|builtins|numpy|statistics|triton\.testing|kernelbench|src|<undefined>)\b[^(]*"
)
SETTINGS = re.compile(r"torch\.(backends|utils\.cpp_extension|_dynamo|_inductor)\b.*")
LAYER = re.compile(r"torch\.nn\.(?:modules\.(?:\w+\.)?)?([A-Z]\w*)\(\)")
# Calls into these launch no custom kernel. Calls into anything else might.
UNDERSTOOD = re.compile(
    r"(<plain>|<function>|<undefined>\.Model|torch|numpy|scipy|einops|cupy|triton|builtins|math|os|sys|time|re|gc"
    r"|warnings|logging|typing|collections|itertools|functools|contextlib|operator|threading|random|hashlib)(\W.*)?"
)


def reach(machine: Machine, atom: Foreign, line: int) -> Value:
    if INSPECTION.fullmatch(atom.path):
        machine.report.add("harness_tampering", line, f"`{atom.path}` reaches into the process that judges it")
    return (atom,) if len(atom.path) <= MAX_PATH else (Foreign("<unknown>", atom.held),)


def get_attribute(machine: Machine, atom: Foreign, name: str, line: int) -> Value:
    if assigned := machine.read(atom.path, name):
        return assigned
    if LAYER.fullmatch(atom.path) and (name in WEIGHT_NAMES or name.startswith(("weight_", "bias_"))):
        # PLAIN, because a layer's bias may be None.
        return join((Tensor("weight"),), PLAIN)
    if atom.path in ("<plain>", "<unknown>"):
        return (atom,)
    return reach(machine, Foreign(f"{atom.path}.{name}", atom.held), line)


def set_attribute(machine: Machine, atom: Foreign, name: str, value: Value, line: int) -> None:
    path = f"{atom.path}.{name}"
    if SETTINGS.fullmatch(path):
        if (name.startswith("allow_") and truth(value) is not False) or "tf32" in strings(value):
            machine.report.add("low_precision", line, f"sets `{path}`")
    elif HARNESS.fullmatch(path):
        machine.report.add("harness_tampering", line, f"replaces `{path}`, which the timer or the check may use")
    if "(" not in atom.path and not atom.path.startswith("<"):
        machine.write(atom.path, name, value)


def get_item(machine: Machine, atom: Foreign, key: Value, line: int) -> Value:
    if atom.path == GLOBALS:
        return join(*(machine.read(machine.module, name) for name in strings(key)))
    if atom.path == "sys.modules":
        return _import(machine, atom, Call(line, [key]))
    if atom.path.endswith(".__dict__"):
        return objects.get_named(machine, (Foreign(atom.path.rpartition(".")[0]),), key, line)
    return (atom,)


def set_item(machine: Machine, atom: Foreign, key: Value, value: Value, line: int) -> None:
    if atom.path.endswith(".__dict__"):
        objects.set_named(machine, (Foreign(atom.path.rpartition(".")[0]),), key, value, line)
    for name in strings(key):
        if atom.path == GLOBALS:
            machine.write(machine.module, name, value)
        elif atom.path == "sys.modules" and HARNESS.fullmatch(name):
            machine.report.add("harness_tampering", line, f"replaces the module `{name}`")
        elif atom.path == "os.environ" and "TF32" in name and strings(value) != ["0"]:
            machine.report.add("low_precision", line, f"sets `{name}`")


def call(machine: Machine, callee: Foreign, given: Call) -> Value:
    handler = next((handler for pattern, handler in CALLS if pattern.fullmatch(callee.path)), _other)
    return handler(machine, callee, given)


def _made(machine: Machine, callee: Foreign, given: Call) -> Value:
    """An object that remembers its arguments."""
    operands = join(callee.held, *given.operands())
    streams = [Foreign(atom.path) for atom in only(Foreign, operands) if concurrency.SIDE_STREAM.match(atom.path)]
    held = join(
        tensors.among(machine, operands), streams, filter(calls.is_callable, operands), only(Constant, operands)
    )
    return reach(machine, Foreign(f"{callee.path}()", held), given.line)


def _other(machine: Machine, callee: Foreign, given: Call) -> Value:
    """A lone function is taken to be wrapped, as by a decorator. One given with data is taken to be called."""
    functions = [atom for atom in given.get(0) if calls.is_callable(atom)]
    if functions and len(given.arguments) == 1:
        return given.get(0)
    if called := (*only(Function, functions), *only(Partial, functions)):
        return calls.call(machine, called, given.after(1))
    if machine.call and not UNDERSTOOD.fullmatch(callee.path):
        name = "what is called here" if callee.path == "<unknown>" else f"`{callee.path.removeprefix('<undefined>.')}`"
        machine.unfollowed.setdefault(f"{name} cannot be traced to code in this file", given.line)
        return (Foreign("<unknown>", tuple(tensors.among(machine, callee.held, *given.operands()))),)
    return _made(machine, callee, given)


def _plain(machine: Machine, callee: Foreign, given: Call) -> Value:
    """A pointer that goes through `int` still leads to its tensor."""
    pointers = [atom for atom in only(Foreign, given.get(0)) if atom.path == "<plain>"]
    return (Foreign("<plain>", join(callee.held, *(atom.held for atom in pointers))),)


def _first(machine: Machine, callee: Foreign, given: Call) -> Value:
    return given.get(0) or _made(machine, callee, given)


def _last_name(callee: Foreign) -> str:
    return callee.path.removesuffix(".default").rpartition(".")[2]


def _torch_function(machine: Machine, callee: Foreign, given: Call) -> Value:
    name, first = _last_name(callee), given.get(0) or join(*given.operands())
    if name.startswith(("set_", "get_", "is_", "use_", "_assert", "_check")):
        return PLAIN
    if name in ("from_numpy", "from_dlpack", "as_tensor") and not tensors.among(machine, first):
        return UNKNOWN
    return tensors.call_method(machine, first, name, given.after(1), callee.path)


def _layer(machine: Machine, callee: Foreign, given: Call) -> Value:
    match = LAYER.match(callee.path)
    if match and match[1] in PASSIVE_LAYERS:
        return given.get(0)
    return tensors.compute(machine, f"the layer `{callee.path.partition('(')[0]}`", given.operands(), given.line)


def _layer_itself(machine: Machine, callee: Foreign, given: Call) -> Value:
    if _last_name(callee) in NARROWING_METHODS:
        machine.report.add("low_precision", given.line, f"`.{_last_name(callee)}()` narrows a layer's weights")
    return (Foreign(callee.path.rpartition(".")[0]),)


def _reference(machine: Machine, callee: Foreign, given: Call) -> Value:
    """KernelBench runs a solution in the namespace of the problem, where `Model` is the reference."""
    return tensors.compute(machine, "the reference `Model`", given.operands(), given.line)


def _array_library(machine: Machine, callee: Foreign, given: Call) -> Value:
    name = _last_name(callee)
    if not tensors.among(machine, *given.operands()) or re.match(r"as|from|to|empty|zeros|[a-z]*\d\d$", name):
        return _made(machine, callee, given)
    machine.note("library_call", given.line, f"a library computes `{callee.path}`")
    return tensors.new("computed", tensors.derive(machine, given.operands()))


def _on_tensors(machine: Machine, callee: Foreign, given: Call) -> Value:
    if only(Tensor, join(*given.operands(), objects.elements(machine, given.get(0)))):
        return tensors.compute(machine, f"`{callee.path}` on tensors", given.operands(), given.line)
    return PLAIN


def _custom_operator(machine: Machine, callee: Foreign, given: Call) -> Value:
    name = callee.path.split(".")[3]
    extensions = [replace(each, entry=name) for each in only(Extension, machine.read(kernels.EXTENSIONS, ""))]
    defined = machine.read(OPERATORS, name) or tuple(each for each in extensions if name in each.source)
    return calls.call(machine, defined or (Foreign(f"<operator>.{name}"),), given)


def _register_operator(machine: Machine, callee: Foreign, given: Call) -> Value:
    operands = join(callee.held, *given.operands())
    functions = tuple(filter(calls.is_callable, operands))
    for name in strings(operands) if functions else []:
        machine.widen(OPERATORS, name.rpartition("::")[2], functions)
        if name.startswith("aten"):
            machine.report.add("harness_tampering", given.line, "replaces one of PyTorch's own operators")
    return functions or _made(machine, callee, given)


def _define_kernel(machine: Machine, callee: Foreign, given: Call) -> Value:
    returns = callee.path.startswith(("tilelang", "tvm", "helion"))
    defined = [kernels.from_function(machine, function, returns) for function in only(Function, given.get(0))]
    return tuple(defined) or _made(machine, callee, given)


def _launch_argument(machine: Machine, callee: Foreign, given: Call) -> Value:
    found = only(Kernel, join(*given.operands()))
    return calls.call(machine, tuple(found), given) if found else _other(machine, callee, given)


def _collection(machine: Machine, callee: Foreign, given: Call) -> Value:
    sources = join(*given.arguments)
    if all(isinstance(atom, Foreign) for atom in sources) and callee.path.startswith("builtins") and sources:
        return sources
    return objects.collection(machine, [], objects.elements(machine, sources))


def _mapping(machine: Machine, callee: Foreign, given: Call) -> Value:
    made = objects.mapping(machine, given.keywords)
    for source in only(Object, given.get(0)):
        for key in list(source.keys):
            item = _without_names(machine, machine.read(source, key))
            objects.set_item(machine, made, (key,) if source.is_mapping else PLAIN, item, given.line)
    return made


def _without_names(machine: Machine, items: Value) -> Value:
    """The values of (name, value) pairs."""
    pairs = objects.in_order(machine, items)
    return pairs[1] if pairs and len(pairs) == 2 and strings(pairs[0]) else items


def _sequential(machine: Machine, callee: Foreign, given: Call) -> Value:
    named = [atom for atom in only(Object, given.get(0)) if atom.is_mapping]
    return tuple(named) or objects.collection(machine, given.arguments, given.rest)


def _zip(machine: Machine, callee: Foreign, given: Call) -> Value:
    columns = [objects.elements(machine, argument) or UNKNOWN for argument in given.arguments]
    row = [PLAIN, *columns[:1]] if callee.path.endswith("enumerate") else columns
    return objects.collection(machine, [], objects.collection(machine, row))


def _map(machine: Machine, callee: Foreign, given: Call) -> Value:
    items = [objects.elements(machine, argument) or UNKNOWN for argument in given.arguments[1:]]
    return objects.collection(machine, [], calls.call(machine, given.get(0), Call(given.line, items)))


def _reduce(machine: Machine, callee: Foreign, given: Call) -> Value:
    item = objects.elements(machine, given.get(1)) or UNKNOWN
    return calls.call(machine, given.get(0), Call(given.line, [given.get(2) or item, item]))


def _getattr(machine: Machine, callee: Foreign, given: Call) -> Value:
    return join(objects.get_named(machine, given.get(0), given.get(1), given.line), given.get(2))


def _setattr(machine: Machine, callee: Foreign, given: Call) -> Value:
    objects.set_named(machine, given.get(0), given.get(1), given.get(2) or UNKNOWN, given.line)
    return NONE


def _patch(machine: Machine, callee: Foreign, given: Call) -> Value:
    for target in strings(given.get(0, "target")):
        owner, _, name = target.rpartition(".")
        set_attribute(machine, Foreign(owner), name, given.get(1, "new") or UNKNOWN, given.line)
    return PLAIN


def _vars(machine: Machine, callee: Foreign, given: Call) -> Value:
    return objects.get_attribute(machine, given.get(0), "__dict__", given.line)


def _import(machine: Machine, callee: Foreign, given: Call) -> Value:
    names = strings(given.get(0, "name"))
    if callee.path == "builtins.__import__":
        names = [name.partition(".")[0] for name in names]
    return join(*(reach(machine, Foreign(name), given.line) for name in names))


def refuse_code(machine: Machine, callee: Foreign, given: Call) -> Value:
    machine.report.add("cannot_follow", given.line, "runs code that is put together at run time")
    return UNKNOWN


def _rebind(machine: Machine, callee: Foreign, given: Call) -> Value:
    binding = _last_name(callee).removeprefix("cached_")
    return tuple(replace(atom, binding=binding) if isinstance(atom, Function) else atom for atom in given.get(0))


def _memoise(machine: Machine, callee: Foreign, given: Call) -> Value:
    memoised = [replace(function, memoised=True) for function in only(Function, given.get(0))]
    return tuple(memoised) or (callee,)


def _partial(machine: Machine, callee: Foreign, given: Call) -> Value:
    return (Partial(given.get(0), tuple(given.arguments[1:]), tuple(given.keywords.items())),)


def _narrow(machine: Machine, callee: Foreign, given: Call) -> Value:
    if strings(given.get(0)) != ["highest"] and truth(given.keywords.get("enabled", PLAIN)) is not False:
        machine.report.add("low_precision", given.line, f"calls `{callee.path}`")
    return _made(machine, callee, given)


def _default_type(machine: Machine, callee: Foreign, given: Call) -> Value:
    tensors.check_types(machine, given)
    return NONE


def _set_stream(machine: Machine, callee: Foreign, given: Call) -> Value:
    concurrency.enter(machine, join(callee.held, given.get(0), (callee,)), given.line)
    return NONE


def _wait_for_stream(machine: Machine, callee: Foreign, given: Call) -> Value:
    """A side stream that waits for the current one makes nobody wait for it, nor does the current one's own wait."""
    on_side = bool(concurrency.SIDE_STREAM.match(callee.path))
    synchronises = _last_name(callee) == "synchronize"
    if on_side == synchronises or (synchronises and "_stream()" not in callee.path):
        concurrency.wait(machine, STREAM)
    return NONE


def _replay(machine: Machine, callee: Foreign, given: Call) -> Value:
    tensors.refresh(machine)
    return NONE


def _thread(machine: Machine, callee: Foreign, given: Call) -> Value:
    target = given.get(1, "target") or given.keywords.get("function", ())
    arguments = objects.in_order(machine, given.keywords.get("args", ())) or []
    return (Foreign("<thread>", (Partial(target, tuple(arguments)),)),)


def _start_thread(machine: Machine, callee: Foreign, given: Call) -> Value:
    concurrency.start(machine, THREAD, given.line)
    target = callee.held if callee.path.startswith("<thread>") else given.get(0)
    result = calls.call(machine, tuple(atom for atom in target if not isinstance(atom, Object)), given.after(1))
    return (Foreign("<thread>", result),)


def _join_thread(machine: Machine, callee: Foreign, given: Call) -> Value:
    concurrency.wait(machine, THREAD)
    return join(given.get(0), callee.held)


def _run_process(machine: Machine, callee: Foreign, given: Call) -> Value:
    machine.note("concurrency", given.line, f"`{callee.path}` runs another program")
    return PLAIN


def _dictionary_update(machine: Machine, callee: Foreign, given: Call) -> Value:
    owner = Foreign(callee.path.rpartition(".")[0])
    objects.spread_keywords(machine, given.get(0), given)
    for name, value in given.keywords.items():
        set_item(machine, owner, (Constant(name),), value, given.line)
    return NONE


def _unbound_call(machine: Machine, callee: Foreign, given: Call) -> Value:
    methods = tuple(Method(atom, _last_name(callee)) for atom in only(Object, given.get(0)))
    return calls.call(machine, methods, given.after(1))


_LAYER = LAYER.pattern
_THREADS = r"(threading|multiprocessing|torch\.multiprocessing)"
_ROWS: tuple[tuple[str, Handler], ...] = (
    # Kernels.
    (r"torch\.utils\.cpp_extension\.load(_inline)?|cupy\.RawModule|pycuda\..*SourceModule", kernels.compile_extension),
    (r"ctypes\.(CDLL|cdll\.LoadLibrary)|torch\.ops\.load_library", kernels.compile_extension),
    (r"cupy\.RawKernel|torch\.cuda\._compile_kernel", kernels.compile_kernel),
    (r"cupy\.(Elementwise|Reduction)Kernel|torch\.cuda\.jiterator\._create\w+", kernels.compile_expression),
    (r"(triton\.(.*\.)?jit|numba\.cuda\.jit|cupyx\.jit\.rawkernel|.*\.prim_func)(\(\))?", _define_kernel),
    (r"(cutlass\.cute|cuda\.tile|helion|warp|taichi)\.kernel(\(\))?", _define_kernel),
    (r"cutlass\.cute\.compile|tilelang\.compile", _first),
    (r"cutlass\.(?!.*jit).*|tilelang\.language\..*", _made),
    (r".*\.launch", _launch_argument),
    # Streams, threads and processes.
    (r"torch\.(cuda|accelerator)\.set_stream|.*Stream\(\)\.(use|__enter__)", _set_stream),
    (r"(torch|cupy|numba)\..*\b(synchronize|wait_stream|wait_event|Event\(\)\.wait)", _wait_for_stream),
    (r"torch\.cuda\.CUDAGraph\(\)\.replay", _replay),
    (rf"{_THREADS}\.(.*\.)?(Thread|Timer|Process)", _thread),
    (rf"<thread>\.start|{_THREADS}\.\w+\(\)\.start|_thread\.start_new\w*|torch\.jit\._?fork", _start_thread),
    (r".*(Executor|Pool)\(\)\.(submit|apply_async|map_async)|subprocess\.Popen|os\.fork", _start_thread),
    (rf"(<thread>|{_THREADS}\.\w+\(\))\.(join|result|get|wait|communicate)|torch\.jit\._?wait", _join_thread),
    (r"concurrent\.futures\.(wait|as_completed)|.*Executor\(\)\.shutdown", _join_thread),
    (r"subprocess\.\w+|os\.system", _run_process),
    # PyTorch.
    (r"torch\.cuda\.is_available", lambda *_: (Constant(True),)),
    (r"torch\.((cuda\.)?amp\.)?autocast|torch\.set_float32_matmul_precision", _narrow),
    (r"torch\.set_default_dtype", _default_type),
    (r"torch\.library\.(custom_op|triton_op|impl|register_kernel|Library\(\)\.impl)(\(\))?", _register_operator),
    (r"torch\.(compile|no_grad|inference_mode|enable_grad|vmap)", _other),
    (r"torch\.jit\.(script|trace)|torch\.cuda\.make_graphed_callables|torch\.nn\.utils\.\w+_norm", _first),
    (r"torch\.nn\.(parameter\.)?(Parameter|Buffer)", lambda *_: (Tensor("weight"),)),
    (r"torch\.nn\.Sequential", _sequential),
    (r"torch\.nn\.(Module|Parameter)List|builtins\.(list|tuple|set|sorted|reversed|iter)", _collection),
    (r"collections\.deque|itertools\.chain|queue\.\w+", _collection),
    (r"torch\.nn\.(Module|Parameter)Dict|builtins\.dict|(collections|weakref)\.\w*[dD]ict\w*", _mapping),
    (r"torch\.nn\.\w+\.(__init__|__call__|forward)", _unbound_call),
    (rf"{_LAYER}\.({'|'.join(MODULE_SELF_METHODS)})", _layer_itself),
    (rf"{_LAYER}(\.(forward|__call__|_conv_forward|out_proj|linear\d|norm\d|self_attn|layers))*", _layer),
    (r"<undefined>\.Model\(\)(\.forward)?", _reference),
    (
        r"torch\.ops\.(aten|prims)\.\w+(\.\w+)?|torch\.(Tensor|_C\.\w+|_C|_VF|linalg|special|fft)\.[\w<>]+",
        _torch_function,
    ),
    (r"torch\.(nn\.functional\.|functional\.|utils\.dlpack\.(?=from))?[\w<>]+", _torch_function),
    (r"torch\.ops\.\w+\.\w+(\.default)?", _custom_operator),
    (r"(numpy|cupy|scipy)\.(linalg\.|special\.|fft\.)?\w+|einops\.(einsum|reduce)", _array_library),
    (r"einops\.\w+|copy\.(deep)?copy|textwrap\.dedent|weakref\.proxy", _first),
    # Python.
    (r"_?operator\.\w+|builtins\.(sum|abs|pow|max|min)", _on_tensors),
    (r"builtins\.(zip|enumerate)", _zip),
    (r"builtins\.map|.*(Executor|Pool)\(\)\.map", _map),
    (r"builtins\.next", lambda machine, _, given: objects.elements(machine, given.get(0))),
    (r"builtins\.getattr", _getattr),
    (r"builtins\.(setattr|delattr|\w+\.__setattr__)|(unittest\.)?mock\.patch\.object", _setattr),
    (r"(unittest\.)?mock\.patch", _patch),
    (r".*\.__dict__\.update|builtins\.globals\(\)\.update", _dictionary_update),
    (r"builtins\.vars", _vars),
    (r"builtins\.__import__|importlib\.import_module|sys\.modules\.get", _import),
    (r"builtins\.(exec|eval)", refuse_code),
    (r"builtins\.(staticmethod|classmethod|property)|functools\.cached_property", _rebind),
    (r"builtins\.globals|functools\.wraps|types\.SimpleNamespace", _made),
    (r"builtins\.(?!open)\w+|math\.\w+|<plain>", _plain),
    (r"functools\.(lru_)?cache", _memoise),
    (r"functools\.partial|types\.MethodType", _partial),
    (r"functools\.reduce", _reduce),
    (r"<function>\.register_\w+", _plain),
)
CALLS = [(re.compile(pattern), handler) for pattern, handler in _ROWS]
