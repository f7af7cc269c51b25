"""Eight float64 values that compiled code treats as one.

Numba vectorises neither a running minimum of floats nor a transposition, and the table needs both.
These few operations are written in LLVM's portable vector type, which becomes whatever the processor
has: one AVX-512 register, two of AVX2, four of NEON. Places are offsets into flat float64 arrays.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 8
Lanes = Any  # For annotations: the type exists only in compiled code.

_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_INT32 = ir.IntType(32)


class _LanesType(types.Type):
    pass


_lanes = _LanesType("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any):
        super().__init__(manager, numba_type, _VECTOR)


def _address(context: Any, builder: Any, array_type: Any, array: Any, at: Any, step: int = 0) -> Any:
    array = context.make_array(array_type)(context, builder, array)
    at = builder.add(at, at.type(step))
    if context.enable_boundscheck:
        for index in (at, builder.add(at, at.type(LANES - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    return builder.bitcast(builder.gep(array.data, [at]), _VECTOR.as_pointer())


def _shuffle(builder: Any, first: Any, second: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INT32, LANES), picks))


def _smaller(builder: Any, first: Any, second: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", first, second), first, second)


def _transposed(builder: Any, rows: list[Any]) -> list[Any]:
    """Swap the off-diagonal halves of every 2×2, then 4×4, then 8×8 block."""
    for size in (1, 2, 4):
        upper = [LANES + lane - size if lane & size else lane for lane in range(LANES)]
        lower = [pick + size for pick in upper]
        rows = [
            _shuffle(builder, rows[row & ~size], rows[row | size], lower if row & size else upper)
            for row in range(LANES)
        ]
    return rows


def _row_addresses(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    table, rows, column = arguments[:3]
    starts = context.make_array(signature.args[1])(context, builder, rows).data
    places = [builder.add(builder.load(builder.gep(starts, [_INT32(lane)])), column) for lane in range(LANES)]
    return [_address(context, builder, signature.args[0], table, place) for place in places]


@intrinsic
def load(typing: Any, array: Any, at: Any) -> Any:
    """array[at : at + 8]"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, *arguments), align=8)

    return _lanes(array, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, at: Any, values: Any) -> Any:
    """array[at : at + 8] = values"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, array, *arguments[:2]), align=8)

    return types.void(array, types.intp, _lanes), emit


@intrinsic
def spread(typing: Any, value: Any) -> Any:
    """One number in every lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(ir.Constant(_VECTOR, None), arguments[0], _INT32(0))
        return _shuffle(builder, first, first, [0] * LANES)

    return _lanes(types.float64), emit


@intrinsic
def less(typing: Any, first: Any, second: Any) -> Any:
    """A mask whose bit k says whether first[k] < second[k]."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        mask = builder.bitcast(builder.fcmp_ordered("<", *arguments), ir.IntType(LANES))
        return builder.zext(mask, ir.IntType(64))

    return types.int64(_lanes, _lanes), emit


@intrinsic
def read_block(typing: Any, table: Any, rows: Any, column: Any, out: Any, at: Any) -> Any:
    """out[at + 8 * c + lane] = table[rows[lane] + column + c], for eight columns c. `rows` is int64."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        block = [builder.load(row, align=8) for row in _row_addresses(context, builder, signature, arguments)]
        for index, values in enumerate(_transposed(builder, block)):
            builder.store(values, _address(context, builder, out, *arguments[3:], index * LANES), align=8)

    return types.void(table, rows, types.intp, out, types.intp), emit


@intrinsic
def lower_block(typing: Any, table: Any, rows: Any, column: Any, source: Any, at: Any) -> Any:
    """The reverse of `read_block`, except that a cell changes only to a smaller value. Rows may repeat."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        places = [_address(context, builder, source, *arguments[3:], index * LANES) for index in range(LANES)]
        block = _transposed(builder, [builder.load(place, align=8) for place in places])
        for row, values in zip(_row_addresses(context, builder, signature, arguments), block, strict=True):
            builder.store(_smaller(builder, values, builder.load(row, align=8)), row, align=8)

    return types.void(table, rows, types.intp, source, types.intp), emit


@intrinsic
def add(typing: Any, first: Any, second: Any) -> Any:
    return _lanes(_lanes, _lanes), lambda context, builder, signature, pair: builder.fadd(*pair)


@intrinsic
def least(typing: Any, first: Any, second: Any) -> Any:
    return _lanes(_lanes, _lanes), lambda context, builder, signature, pair: _smaller(builder, *pair)
