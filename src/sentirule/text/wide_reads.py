"""Reading several bytes in one instruction. The caller makes sure that they all exist."""

from functools import partial
from typing import Any

from llvmlite import ir
from numba import uint64
from numba.extending import intrinsic


def _load(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any) -> Any:
    start = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    address = builder.bitcast(builder.gep(start, [arguments[1]]), kind.as_pointer())
    return builder.load(address, align=1)


@intrinsic
def eight_bytes(_: Any, array: Any, index: Any) -> Any:
    """`array[index:index + 8]` as one little-endian number."""
    return uint64(array, uint64), partial(_load, kind=ir.IntType(64))


@intrinsic
def leading_letters(_: Any, array: Any, index: Any) -> Any:
    """How many ASCII letters `array[index:index + 16]` begins with."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sixteen = ir.VectorType(ir.IntType(8), 16)
        lowered = builder.or_(_load(context, builder, signature, arguments, sixteen), sixteen(32))
        others = builder.icmp_unsigned(">=", builder.sub(lowered, sixteen(ord("a"))), sixteen(26))
        first = builder.cttz(builder.bitcast(others, ir.IntType(16)), ir.IntType(1)(0))
        return builder.zext(first, ir.IntType(64))

    return uint64(array, uint64), generate
