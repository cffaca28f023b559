"""How hot loops are compiled.

Kernels release the GIL and run on `threads.map_threads`; Numba's own `parallel=True` survives
neither a fork nor callers on several threads.

A kernel cannot create or return arrays: its caller provides them. In exchange it counts no
references, which costs more than the work itself when threads share arrays in a tight loop.
Define no function inside a kernel: Numba then drops stores that it takes to be unused.
"""

import logging
from collections.abc import Callable
from functools import partial
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, event
from numba.extending import intrinsic

from sentirule.kernel_cache import KernelCache

Arrays = tuple[np.ndarray, ...]  # a kernel unpacks these by name in its first lines
Pointer = Any  # see `pointers`

_log = logging.getLogger("sentirule")
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


class _CompileNotice(event.Listener):
    """Explains the pause, once in a process."""

    message = "Compiling sentirule's kernels for this machine. Later runs start at once."

    def on_start(self, started: event.Event) -> None:
        if self.message and started.data["dispatcher"].py_func.__module__.startswith("sentirule"):
            _log.warning(self.message)
            self.message = ""

    def on_end(self, ended: event.Event) -> None:
        pass


_notice = _CompileNotice()
event.register("numba:compile", _notice)


def kernel(function: Callable[..., Any] | None = None, /, **options: bool) -> Any:
    """Compile a function on first use, and cache it on disk. `options` are Numba's.

    With `forceinline` it is a `subroutine`.
    """
    if function is None:
        return partial(kernel, **options)
    if options.get("forceinline"):
        return subroutine(function, **options)
    compiled = numba.njit(nogil=True, **_OPTIONS, **options)(function)
    try:
        compiled._cache = KernelCache(function)
    except RuntimeError:  # neither the install nor the home folder is writable
        _notice.message = _notice.message and (
            "Compiling sentirule's kernels. To do this only once, "
            "set NUMBA_CACHE_DIR to a writable folder."
        )
    return compiled


def awaits_compiling(compiled: Any) -> bool:
    """Whether a kernel is not on disk yet, and will be once any process has compiled it."""
    return isinstance(compiled._cache, KernelCache) and compiled._cache.is_empty()


def bound(compiled: Any, *arguments: object) -> Callable[[], int]:
    """A call to repeat on the same arrays, without finding their types again, which is slow."""
    return partial(compiled.compile(tuple(map(numba.typeof, arguments))), *arguments)


def subroutine(function: Callable[..., Any], **options: bool) -> Any:
    """A part of a kernel. Python cannot call it, so it compiles faster."""
    return numba.njit(no_cpython_wrapper=True, **_OPTIONS, **options)(function)


@intrinsic
def pointers(_: Any, arrays: Any) -> Any:
    """A pointer to the items of a C-ordered array, or a tuple of them for a tuple of arrays.

    Indexing one is a single instruction, with no test for a negative index, and passing one takes
    a register where an array takes seven. It has one dimension and no length.
    """
    is_one = isinstance(arrays, numba.types.Array)
    kinds = [arrays] if is_one else list(arrays)
    if any(kind.layout != "C" for kind in kinds):
        return None
    items = [numba.uint8 if kind.dtype == numba.boolean else kind.dtype for kind in kinds]
    results = list(map(numba.types.CPointer, items))
    result = results[0] if is_one else numba.types.Tuple(results)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = arguments if is_one else cgutils.unpack_tuple(builder, arguments[0])
        starts = [
            context.data_model_manager[kind].get(builder, value, "data")
            for kind, value in zip(kinds, values, strict=True)
        ]
        return starts[0] if is_one else context.make_tuple(builder, result, starts)

    return result(arrays), generate


@intrinsic
def shifted(_: Any, pointer: Any, items: Any) -> Any:
    """`pointer[items:]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.gep(arguments[0], arguments[1:])

    return pointer(pointer, numba.int64), generate


@intrinsic
def prefetch(_: Any, array: Any, row: Any) -> Any:
    """Start loading `array[row]`. Memory is slow, but it serves many requests at once."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        start, distance = arguments
        if isinstance(array, numba.types.Array):
            view = context.make_array(array)(context, builder, start)
            start = builder.bitcast(view.data, cgutils.voidptr_t)
            distance = builder.mul(distance, builder.extract_value(view.strides, 0))
        address = builder.bitcast(builder.gep(start, [distance]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        read, keep, data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(function, [address, read, keep, data])

    return numba.void(array, numba.int64), generate
