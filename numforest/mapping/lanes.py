"""A cache line of floats, 8 float64 or 16 float32, that compiled code treats as one value.

Numba vectorises neither a running minimum of floats nor a transposition, and the table needs both.
These few operations are written in LLVM's portable vector type, which becomes whatever registers the
processor has. Arrays are contiguous, of float32 or float64, and addressed as if they were flat.
"""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from numforest.compiled import IS_COMPILED
from numforest.mapping import plain_lanes
from numforest.mapping.plain_lanes import CACHE_LINE

Lanes = Any  # For annotations: the type exists only in compiled code.

_INT32 = ir.IntType(32)


def intrinsic(definition: Any) -> Any:
    """Make `definition` an operation of compiled code, or without the compiler take its twin in numpy."""
    return extending.intrinsic(definition) if IS_COMPILED else getattr(plain_lanes, definition.__name__)


class _LanesType(types.Type):
    def __init__(self, dtype: types.Float):
        self.dtype, self.count = dtype, CACHE_LINE * 8 // dtype.bitwidth
        super().__init__(f"Lanes({dtype})")


@extending.register_model(_LanesType)
class _LanesModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _LanesType):
        super().__init__(
            manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), lanes.count)
        )


def _address(context: Any, builder: Any, array_type: Any, array: Any, at: Any, step: int = 0) -> Any:
    array = context.make_array(array_type)(context, builder, array)
    vector = context.get_value_type(_LanesType(array_type.dtype))
    at = builder.add(at, at.type(step * vector.count))
    if context.enable_boundscheck:
        for index in (at, builder.add(at, at.type(vector.count - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    return builder.bitcast(builder.gep(array.data, [at]), vector.as_pointer())


def _shuffle(builder: Any, first: Any, second: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INT32, len(picks)), picks))


def _smaller(builder: Any, first: Any, second: Any) -> Any:
    # A compare and a select would be fused into a masked store, which stalls the next load of that row.
    name = f"llvm.minnum.v{first.type.count}{first.type.element.intrinsic_name}"
    minimum = cgutils.get_or_insert_function(
        builder.module, ir.FunctionType(first.type, [first.type] * 2), name
    )
    return builder.call(minimum, [first, second], fastmath=("nnan", "nsz"))


def _transposed(builder: Any, places: list[Any]) -> list[Any]:
    """Load a square, and swap the off-diagonal quarters of every 2×2 block, then every 4×4, and so on."""
    rows = [builder.load(place, align=4) for place in places]
    lanes = len(rows)
    for size in (1, 2, 4, 8)[: lanes.bit_length() - 1]:
        upper = [lanes + lane - size if lane & size else lane for lane in range(lanes)]
        lower = [pick + size for pick in upper]
        rows = [
            _shuffle(builder, rows[row & ~size], rows[row | size], lower if row & size else upper)
            for row in range(lanes)
        ]
    return rows


def _block_addresses(
    context: Any, builder: Any, signature: Any, arguments: Any
) -> tuple[list[Any], list[Any]]:
    """The rows of a square in the table, and its columns in a strip."""
    table, rows, column, strip, at = arguments
    table_type, rows_type, _, strip_type, _ = signature.args
    starts = context.make_array(rows_type)(context, builder, rows).data
    lanes = range(_LanesType(table_type.dtype).count)
    places = [builder.add(builder.load(builder.gep(starts, [_INT32(lane)])), column) for lane in lanes]
    return (
        [_address(context, builder, table_type, table, place) for place in places],
        [_address(context, builder, strip_type, strip, at, index) for index in lanes],
    )


@intrinsic
def n_lanes(typing: Any, like: Any) -> Any:
    """The number of lanes at the precision of the array `like`: a constant to the compiler."""
    return types.int64(like), lambda *_: ir.IntType(64)(_LanesType(like.dtype).count)


@intrinsic
def load(typing: Any, array: Any, at: Any) -> Any:
    """array[at : at + lanes]"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, *arguments), align=4)

    return _LanesType(array.dtype)(array, types.intp), emit


@intrinsic
def store(typing: Any, array: Any, at: Any, values: Any) -> Any:
    """array[at : at + lanes] = values"""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, array, *arguments[:2]), align=4)

    return types.void(array, types.intp, values), emit


@intrinsic
def spread(typing: Any, value: Any, like: Any) -> Any:
    """`value` in every lane, at the precision of the array `like`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        empty = ir.Constant(context.get_value_type(signature.return_type), None)
        first = builder.insert_element(empty, arguments[0], _INT32(0))
        return _shuffle(builder, first, first, [0] * empty.type.count)

    return _LanesType(like.dtype)(like.dtype, like), emit


@intrinsic
def add(typing: Any, first: Any, second: Any) -> Any:
    return first(first, first), lambda context, builder, signature, pair: builder.fadd(*pair)


@intrinsic
def least(typing: Any, first: Any, second: Any) -> Any:
    """The minimum in each lane. Neither value may be NaN."""
    return first(first, first), lambda context, builder, signature, pair: _smaller(builder, *pair)


@intrinsic
def less(typing: Any, first: Any, second: Any) -> Any:
    """A mask whose bit k says whether first[k] < second[k]."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        mask = builder.bitcast(builder.fcmp_ordered("<", *arguments), ir.IntType(first.count))
        return builder.zext(mask, ir.IntType(64))

    return types.int64(first, first), emit


@intrinsic
def read_block(typing: Any, table: Any, rows: Any, column: Any, strip: Any, at: Any) -> Any:
    """strip[at + lanes * c + lane] = table[rows[lane] + column + c], for c below `lanes`. `rows` is int64."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        in_table, in_strip = _block_addresses(context, builder, signature, arguments)
        for place, values in zip(in_strip, _transposed(builder, in_table), strict=True):
            builder.store(values, place, align=4)

    return types.void(table, rows, types.intp, strip, types.intp), emit


@intrinsic
def lower_block(typing: Any, table: Any, rows: Any, column: Any, strip: Any, at: Any) -> Any:
    """The reverse of `read_block`, except that a cell changes only to a smaller value. Rows may repeat."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        in_table, in_strip = _block_addresses(context, builder, signature, arguments)
        for place, values in zip(in_table, _transposed(builder, in_strip), strict=True):
            builder.store(_smaller(builder, values, builder.load(place, align=4)), place, align=4)

    return types.void(table, rows, types.intp, strip, types.intp), emit
