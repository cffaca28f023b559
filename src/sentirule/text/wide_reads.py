"""Reading several bytes in one instruction. The caller makes sure that they all exist."""

from typing import Any

from llvmlite import ir
from numba import int64, uint64
from numba.extending import intrinsic

_BLOCK, _INDEX = ir.VectorType(ir.IntType(8), 64), ir.IntType(32)


def _load(builder: Any, start: Any, offset: Any, kind: Any) -> Any:
    return builder.load(builder.bitcast(builder.gep(start, [offset]), kind.as_pointer()), align=1)


@intrinsic
def eight_bytes(_: Any, data: Any, index: Any) -> Any:
    """`data[index:index + 8]` as one little-endian number."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _load(builder, arguments[0], arguments[1], ir.IntType(64))

    return int64(data, int64), generate


def _spread(builder: Any, value: Any) -> Any:
    single = builder.insert_element(_BLOCK(None), builder.trunc(value, _BLOCK.element), _INDEX(0))
    return builder.shuffle_vector(single, _BLOCK(None), ir.VectorType(_INDEX, _BLOCK.count)(None))


@intrinsic
def bytes_among(_: Any, data: Any, first: Any, count: Any, ignored: Any) -> Any:
    """A bit for each byte of `data[:64]`: is `byte | ignored` in this range?"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first, count, ignored = (_spread(builder, value) for value in arguments[1:])
        block = builder.or_(_load(builder, arguments[0], _INDEX(0), _BLOCK), ignored)
        among = builder.icmp_unsigned("<", builder.sub(block, first), count)
        return builder.bitcast(among, ir.IntType(64))

    return uint64(data, int64, int64, int64), generate


@intrinsic
def bytes_repeated(_: Any, data: Any) -> Any:
    """A bit for each byte of `data[:64]`: is the next the same, but for case?"""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        here, after = (
            builder.or_(_load(builder, arguments[0], _INDEX(at), _BLOCK), _BLOCK(32))
            for at in (0, 1)
        )
        return builder.bitcast(builder.icmp_unsigned("==", here, after), ir.IntType(64))

    return uint64(data), generate
