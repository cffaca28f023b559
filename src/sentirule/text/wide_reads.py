"""Reading several bytes in one instruction. The caller makes sure that they all exist."""

from functools import partial
from typing import Any

from llvmlite import ir
from numba import int64, uint64
from numba.extending import intrinsic

_BLOCK, _INDEX = ir.VectorType(ir.IntType(8), 64), ir.IntType(32)


def _load(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any) -> Any:
    start = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    address = builder.bitcast(builder.gep(start, [arguments[1]]), kind.as_pointer())
    return builder.load(address, align=1)


@intrinsic
def eight_bytes(_: Any, array: Any, index: Any) -> Any:
    """`array[index:index + 8]` as one little-endian number."""
    return uint64(array, uint64), partial(_load, kind=ir.IntType(64))


def _spread(builder: Any, value: Any) -> Any:
    single = builder.insert_element(_BLOCK(None), builder.trunc(value, _BLOCK.element), _INDEX(0))
    return builder.shuffle_vector(single, _BLOCK(None), ir.VectorType(_INDEX, _BLOCK.count)(None))


@intrinsic
def bytes_among(_: Any, array: Any, index: Any, first: Any, count: Any, ignored: Any) -> Any:
    """A bit for each byte of `array[index:index + 64]`: is `byte | ignored` in this range?"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first, count, ignored = (_spread(builder, value) for value in arguments[2:])
        block = builder.or_(_load(context, builder, signature, arguments, _BLOCK), ignored)
        among = builder.icmp_unsigned("<", builder.sub(block, first), count)
        return builder.bitcast(among, ir.IntType(64))

    return uint64(array, uint64, int64, int64, int64), generate


@intrinsic
def bytes_repeated(_: Any, array: Any, index: Any) -> Any:
    """A bit for each byte of `array[index:index + 64]`: is the next the same, but for case?"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, index = arguments
        here, after = (
            builder.or_(_load(context, builder, signature, (array, at), _BLOCK), _BLOCK(32))
            for at in (index, builder.add(index, index.type(1)))
        )
        return builder.bitcast(builder.icmp_unsigned("==", here, after), ir.IntType(64))

    return uint64(array, uint64), generate
