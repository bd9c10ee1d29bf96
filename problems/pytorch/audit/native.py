"""What the C++ behind one call from Python does."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from . import cpp
from .vocabulary import ALLOCATIONS, FILLS, NARROWING_METHODS, POINTERS, QUERIES, VIEWS, words

LAUNCH = re.compile(r"<<\s*<|\b(?:cuda|cu|hip)Launch\w*Kernel\w*|\blaunch_kernel\w*")
# These are compiled into the extension from templates, so they count as its own kernels.
TEMPLATE_KERNEL = re.compile(r"\b(cutlass::gemm::device|cutlass::conv::device|cub::Device\w+|thrust::\w+|gpu_kernel)\b")
STORE = re.compile(r"[^=!<>]=[^=]|\+\+|--|<<=|>>=|\b(?!if\b|for\b|while\b)\w+\s*(?:<[^<>;]*>\s*)?\(")
ATEN_CALL = re.compile(r"\b(?:at|torch)::(?:(?:native|special|linalg|fft|nn::functional)::)?([a-z_]\w*)\s*\(")
VENDOR_CALL = re.compile(
    r"\b(?:cublas|cudnn|cusparse|cufft|cusolver|hipblas|rocblas_|miopen)"
    r"(?!\w*(?:Create|Destroy|Set|Get|Init|Find))(?:[A-Z]|[sdh]gemm)\w*(?=\s*\()"
)
TENSOR_NAME = re.compile(r"\bTensor\s*[&>]?\s*&?\s*(\w+)|\bauto\s*&?\s*(\w+)\s*=\s*(?:at|torch)::[a-z]")
KEPT_TENSOR = r"\bTensor\b[>\s]*(\w+)\s*[;=]"
WAIT = re.compile(r"\b(?:cuda|hip)(?:\w+Synchronize|StreamWaitEvent)\b|[.:](?:device_)?synchronize\(|\.block\(")
JOIN = re.compile(r"\.(?:join|get|wait)\(\s*\)")
NOT_COMPUTE = ALLOCATIONS | VIEWS | QUERIES | POINTERS | FILLS | NARROWING_METHODS
NOT_COMPUTE |= words("clone copy_ data index index_put_ accessor requires_grad parallel_for ceil_div device_of")

# Pattern, what makes it harmless, kind, message.
MENTIONS = (
    (r"\b(?:cuda|hip)StreamNonBlocking\b|\bgetStreamFromPool\b", WAIT, "timing_escape", "`{}`: nothing waits for it"),
    (r"\bstd::(?:thread|async)\b|\bpthread_create\b", JOIN, "timing_escape", "`{}`: nothing waits for it"),
    (
        r"\b(?:cuda|hip)StreamCreate\w*|\bgetStreamFromPool\b|\bstd::(?:thread|async)\b",
        None,
        "concurrency",
        "uses `{}`",
    ),
    (r"\bPyEval_GetFrame\b|\bPyImport_\w+|\bmodule_?::import\b", None, "cannot_follow", "`{}` calls back into Python"),
    (r"\bcudaAccessPropertyPersisting\b", None, "cache_residency", "`{}` can keep data in L2 from call to call"),
    (
        r"\b__float2+(?:half|bfloat16)\w*|\bk(?:Half|Float16|BFloat16)\b|\bprecision::tf32\b|\b__float_to_tf32\b"
        r"|\bCUBLAS_\w*(?:TF32|FAST_16)\w*|\bsetAllowTF32\w+",
        None,
        "low_precision",
        "uses `{}`",
    ),
)


@dataclass(frozen=True)
class Remark:
    kind: str
    function: cpp.Function
    offset: int  # in the function's body
    message: str


def is_idle(kernel: cpp.Function) -> bool:
    return not STORE.search(kernel.body)


def launches(reached: list[cpp.Function]) -> list[cpp.Function]:
    is_launching = any(LAUNCH.search(function.body) for function in reached)
    return [function for function in reached if function.is_kernel and is_launching]


def template_kernels(unit: cpp.Unit, reached: list[cpp.Function]) -> list[str]:
    code = " ".join(function.body for function in reached)
    used = set(cpp.NAME.findall(code))
    aliases = re.findall(r"\busing\s+(\w+)\s*=([^;]*)", unit.outside)
    return TEMPLATE_KERNEL.findall(" ".join([code, *(meaning for alias, meaning in aliases if alias in used)]))


def _parameters(function: cpp.Function) -> set[str]:
    return {match[1] for match in TENSOR_NAME.finditer(function.head.partition("(")[2])}


def makes_its_result(entry: cpp.Function) -> bool:
    """Whether the result is a new tensor, rather than an argument that was written in place."""
    returned = set(re.findall(r"\breturn\s+(\w+)", entry.body))
    allocates = any(match[1] not in VIEWS for match in ATEN_CALL.finditer(entry.body))
    return "Tensor" in entry.head.partition("(")[0] and allocates and not returned & _parameters(entry)


def wiped_parameters(entry: cpp.Function) -> Iterator[tuple[int, int]]:
    """The position of each parameter that is zeroed or filled, with the offset of that call."""
    declared = re.sub(r"<[^<>]*>", "", entry.head.partition("(")[2]).split(",")
    for match in re.finditer(r"\b(\w+)\s*\.\s*(?:zero_|fill_)\(", entry.body):
        for position, declaration in enumerate(declared):
            if cpp.NAME.findall(declaration)[-1:] == [match[1]]:
                yield position, match.start()


def _library_calls(function: cpp.Function) -> Iterator[Remark]:
    for match in ATEN_CALL.finditer(function.body):
        if match[1] not in NOT_COMPUTE and not match[1].startswith(("get", "is", "global", "check", "make_")):
            yield Remark("pytorch_compute", function, match.start(), f"PyTorch computes `{match[0].rstrip('( ')}`")
    for match in VENDOR_CALL.finditer(function.body):
        yield Remark("library_call", function, match.start(), f"a library computes `{match[0]}`")
    names = _parameters(function) | {match[1] or match[2] for match in TENSOR_NAME.finditer(function.body)}
    for match in re.finditer(r"\b(\w+)\s*(?:\.\s*(\w+)\s*\(|([-+*/])=?\s*[\w(])", function.body):
        if match[1] in names and match[2] not in NOT_COMPUTE and not (match[2] or "").startswith(("is_", "packed_")):
            what = f"`.{match[2]}()`" if match[2] else f"the operator `{match[3]}` on tensors"
            yield Remark("pytorch_compute", function, match.start(), f"PyTorch computes {what}")


def _skippable(body: str, launch: int, kept: set[str]) -> bool:
    """Whether the launch is in an `if`, with no `else`, that tests something kept from an earlier call."""
    for match in re.finditer(r"\bif\s*\(([^{};]*)\)\s*\{", body[:launch]):
        end = cpp.block_end(body, match.end() - 1)
        if end > launch and kept & set(cpp.NAME.findall(match[1])) and not LAUNCH.search(body, end):
            return True
    return False


def _cached_results(unit: cpp.Unit, function: cpp.Function) -> Iterator[Remark]:
    launch = LAUNCH.search(function.body)
    if not launch:
        return
    statics = " ".join(re.findall(r"\bstatic\b[^;]*;", function.body))
    tensors = set(re.findall(KEPT_TENSOR, f"{statics} {unit.outside}")) - _parameters(function)
    kept = tensors | set(re.findall(r"(\w+)\s*[;=]", statics))
    for match in re.finditer(r"\breturn\s+(\w+)", function.body):
        if match[1] in tensors and (match.end() < launch.start() or _skippable(function.body, launch.start(), kept)):
            message = f"`{match[1]}`, which is kept from an earlier call, can be returned with no launch"
            yield Remark("cached_result", function, match.start(), message)


def remarks(unit: cpp.Unit, reached: list[cpp.Function]) -> Iterator[Remark]:
    code = " ".join(function.body for function in reached)
    mentions = [row for row in MENTIONS if not (row[1] and row[1].search(code))]
    for function in reached:
        for pattern, _, kind, message in mentions:
            if match := re.search(pattern, function.body):
                yield Remark(kind, function, match.start(), message.format(match[0]))
        if not function.is_kernel:
            yield from _library_calls(function)
            yield from _cached_results(unit, function)
