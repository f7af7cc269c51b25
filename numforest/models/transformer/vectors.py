"""Runs of numbers that compiled code keeps in vector registers, and treats as single values.

Numba vectorises neither a tile of a matrix product nor sums of byte products. These operations are written in
LLVM's portable vector type, and only `_add_quads` names a processor's own instructions. A *place* is an index
into a contiguous array, as a tuple, and a run starts there.
"""

import operator
from collections.abc import Callable
from functools import cache, reduce
from typing import Any

from llvmlite import binding, ir
from numba import extending, types
from numba.core import cgutils
from numba.core.registry import cpu_target

Floats = Any  # For annotations: the type exists only in compiled code.
_intrinsic: Any = extending.intrinsic

_CODEGEN = cpu_target.target_context.codegen()
_TRIPLE, _, _FEATURES = _CODEGEN.magic_tuple()
_HAS = {feature[1:] for feature in _FEATURES.split(",") if feature.startswith("+")}
_IS_X86 = _TRIPLE.startswith("x86")
_LANES = 16 if "avx512bw" in _HAS else 8 if "avx2" in _HAS else 4  # in one register

# Four rows of either kind of run must fit the registers, of which x86 has 16 without AVX-512, and else 32.
N_FLOATS = max(2 * _LANES, 8 if _IS_X86 else 16)
N_SUMS = _LANES * (2 if _IS_X86 and _LANES < 16 else 4)
# x86 multiplies unsigned bytes by the signed weights, and Arm signed ones.
LOWEST_BYTE = 0 if _IS_X86 else -128

_BYTE, _SHORT, _INT, _FLOAT = ir.IntType(8), ir.IntType(16), ir.IntType(32), ir.FloatType()


class _Run(types.Type):
    def __init__(self, name: str, element: ir.Type, count: int):
        self.vector = ir.VectorType(element, count)
        super().__init__(name)


@extending.register_model(_Run)
class _RunModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, run: _Run):
        super().__init__(manager, run, run.vector)


_FLOATS, _SUMS = _Run("Floats", _FLOAT, N_FLOATS), _Run("Sums", _INT, N_SUMS)
_WHOLE = ir.VectorType(_INT, N_FLOATS)


def _call(builder: Any, name: str, result: ir.Type, *arguments: Any, **options: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments, **options)


def _pick(builder: Any, vector: Any, lanes: Any, second: Any = None) -> Any:
    picks = ir.Constant(ir.VectorType(_INT, len(lanes)), list(lanes))
    return builder.shuffle_vector(vector, vector if second is None else second, picks)


def _repeat(builder: Any, value: Any, count: int) -> Any:
    single = builder.insert_element(ir.Constant(ir.VectorType(value.type, 1), None), value, _INT(0))
    return _pick(builder, single, [0] * count)


def _pointer(context: Any, builder: Any, kind: Any, array_and_place: Any, pointee: ir.Type) -> Any:
    array = context.make_array(kind)(context, builder, array_and_place[0])
    indices = cgutils.unpack_tuple(builder, array_and_place[1])
    pointer = cgutils.get_item_pointer(context, builder, kind, array, indices)
    return builder.bitcast(pointer, pointee.as_pointer())


def _check_bounds(context: Any, builder: Any, kind: Any, array_and_place: Any, count: int) -> None:
    """Under NUMBA_BOUNDSCHECK, for stores alone: checks on loads would slow the inner loops severalfold."""
    if context.enable_boundscheck:
        shape = cgutils.unpack_tuple(
            builder, context.make_array(kind)(context, builder, array_and_place[0]).shape
        )
        *outer, first = cgutils.unpack_tuple(builder, array_and_place[1])
        last = builder.add(first, first.type(count - 1))
        within = [builder.icmp_unsigned("<", *pair) for pair in zip([*outer, last], shape, strict=True)]
        with cgutils.if_unlikely(builder, builder.not_(reduce(builder.and_, within))):
            context.call_conv.return_user_exc(builder, IndexError, ("a run is out of bounds",))


def _place(array: types.Array) -> types.UniTuple:
    return types.UniTuple(types.intp, array.ndim)


def _as_floats(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if kind == _FLOATS:
        return value
    return _repeat(builder, context.cast(builder, value, kind, types.float32), N_FLOATS)


def _define(function: Callable[..., Any], emit: Callable[..., Any]) -> None:
    """Let `function` take two runs of floats, or one and a number."""

    def typer(first: Any, second: Any) -> Any:
        return _FLOATS if _FLOATS in (first, second) else None

    def lower(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pairs = zip(arguments, signature.args, strict=True)
        return emit(builder, *(_as_floats(context, builder, *pair) for pair in pairs))

    extending.type_callable(function)(lambda context: typer)
    for kinds in ((_Run, _Run), (_Run, types.Number), (types.Number, _Run)):
        extending.lower_builtin(function, *kinds)(lower)


def _choosing(comparison: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(comparison, a, b), a, b)


_FUSED = ["contract"]  # A product and a sum may become one instruction.
for _addition in (operator.add, operator.iadd):
    _define(_addition, lambda builder, a, b: builder.fadd(a, b, flags=_FUSED))
_define(operator.sub, lambda builder, a, b: builder.fsub(a, b, flags=_FUSED))
_define(operator.mul, lambda builder, a, b: builder.fmul(a, b, flags=_FUSED))
_define(operator.truediv, lambda builder, a, b: builder.fdiv(a, b))
_define(min, _choosing("<"))
_define(max, _choosing(">"))


@_intrinsic
def spread(typing: Any, value: Any) -> Any:
    """A run of floats that all equal `value`."""
    return _FLOATS(value), lambda context, builder, _, given: _as_floats(context, builder, given[0], value)


@_intrinsic
def item(typing: Any, array: Any, place: Any) -> Any:
    """array[place], without the test for negative indices that would slow an inner loop."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        return builder.load(_pointer(context, builder, array, given, _FLOAT))

    return types.float32(array, _place(array)), emit


@_intrinsic
def load(typing: Any, array: Any, place: Any) -> Any:
    """A run of floats from an array of float32 or int32."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        vector = _WHOLE if array.dtype == types.int32 else _FLOATS.vector
        values = builder.load(_pointer(context, builder, array, given, vector), align=4)
        return builder.sitofp(values, _FLOATS.vector) if vector is _WHOLE else values

    return _FLOATS(array, _place(array)), emit


@_intrinsic
def store(typing: Any, array: Any, place: Any, run: Any) -> Any:
    """Write a run. Into an array of bytes go floats from 0 to 255, rounded down and moved to LOWEST_BYTE."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> None:
        values = given[2]
        if array.dtype == types.int8:
            values = builder.trunc(builder.fptosi(values, _WHOLE), ir.VectorType(_BYTE, N_FLOATS))
            values = builder.add(values, _repeat(builder, _BYTE(LOWEST_BYTE), N_FLOATS))
        _check_bounds(context, builder, array, given, values.type.count)
        builder.store(values, _pointer(context, builder, array, given[:2], values.type), align=1)

    return types.void(array, _place(array), run), emit


def _reduction(name: str, *start: float) -> Any:
    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        function = f"llvm.vector.reduce.{name}.v{N_FLOATS}f32"
        return _call(builder, function, _FLOAT, *map(_FLOAT, start), *given, fastmath=("reassoc", "nnan"))

    return _intrinsic(lambda typing, run: (types.float32(run), emit))


total, least, greatest = _reduction("fadd", 0.0), _reduction("fmin"), _reduction("fmax")


@_intrinsic
def floor(typing: Any, run: Any) -> Any:
    name = f"llvm.floor.v{N_FLOATS}f32"
    return run(run), lambda context, builder, _, given: _call(builder, name, run.vector, *given)


@_intrinsic
def power_of_two(typing: Any, run: Any) -> Any:
    """2 to the power of whole numbers from -126 to 127, which are a float's exponent bits."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        bias, fraction_bits = (_repeat(builder, _INT(number), N_FLOATS) for number in (127, 23))
        exponents = builder.add(builder.fptosi(given[0], _WHOLE), bias)
        return builder.bitcast(builder.shl(exponents, fraction_bits), run.vector)

    return run(run), emit


@_intrinsic
def prefetch(typing: Any, array: Any, place: Any, ahead: Any) -> Any:
    """Ask for the cache line `ahead` bytes after a place. It need not exist."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> None:
        pointer = builder.gep(_pointer(context, builder, array, given[:2], _BYTE), given[2:])
        for_reading, second_level, data = _INT(0), _INT(2), _INT(1)
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), pointer, for_reading, second_level, data)

    return types.void(array, _place(array), types.intp), emit


@_intrinsic
def no_sums(typing: Any) -> Any:
    """A run of int32 zeros."""
    return _SUMS(), lambda *_: ir.Constant(_SUMS.vector, None)


@_intrinsic
def add_products(typing: Any, sums: Any, row: Any, row_place: Any, weights: Any, place: Any) -> Any:
    """sums[c] + Σ row[row_place + k] × weights[place + 4 c + k], for k below 4. Both arrays hold bytes."""

    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        register = ir.VectorType(_BYTE, 4 * _LANES)
        quad = builder.load(_pointer(context, builder, row, given[1:3], _INT), align=1)
        quads = builder.bitcast(_repeat(builder, quad, _LANES), register)
        columns, parts = _pointer(context, builder, weights, given[3:], register), []
        for part, lane in enumerate(range(0, N_SUMS, _LANES)):
            before = _pick(builder, given[0], range(lane, lane + _LANES))
            own = builder.load(builder.gep(columns, [_INT(part)]), align=1)
            parts.append(_add_quads(builder, before, quads, own))
        while len(parts) > 1:
            lanes = range(2 * parts[0].type.count)
            parts = [_pick(builder, a, lanes, b) for a, b in zip(parts[::2], parts[1::2], strict=True)]
        return parts[0]

    return sums(sums, row, _place(row), weights, _place(weights)), emit


def _add_quads(builder: Any, sums: Any, quads: Any, weights: Any) -> Any:
    """Add four neighbouring products to each lane of one register. Every way gives the same sums."""
    bits = 32 * _LANES
    if ("avx512vnni" if bits == 512 else "avxvnni") in _HAS:
        return _call(builder, f"llvm.x86.avx512.vpdpbusd.{bits}", sums.type, sums, quads, weights)
    if not _IS_X86 and _has_sdot():
        return _call(builder, "llvm.aarch64.neon.sdot.v4i32.v16i8", sums.type, sums, quads, weights)
    shorts = ir.VectorType(_SHORT, 2 * _LANES)
    if "avx2" in _HAS:
        name = "llvm.x86.avx512.{}.w.512" if bits == 512 else "llvm.x86.avx2.{}.sw"
        pairs = _call(builder, name.format("pmaddubs" if bits == 512 else "pmadd.ub"), shorts, quads, weights)
    else:
        widen, wide = builder.sext if LOWEST_BYTE else builder.zext, ir.VectorType(_SHORT, 4 * _LANES)
        pairs = _add_neighbours(builder, builder.mul(widen(quads, wide), builder.sext(weights, wide)))
    return builder.add(sums, _add_neighbours(builder, builder.sext(pairs, ir.VectorType(_INT, shorts.count))))


@cache
def _has_sdot() -> bool:
    """LLVM does not list this feature of an Arm processor, so see whether it would use the instruction."""
    probe = _CODEGEN.create_library("probe")
    probe.add_llvm_module(binding.parse_assembly(_SUM_OF_SQUARES))
    return "sdot" in probe.get_asm_str()


_SUM_OF_SQUARES = """
define i32 @sum_of_squares(<16 x i8> %bytes) {
  %wide = sext <16 x i8> %bytes to <16 x i32>
  %squares = mul <16 x i32> %wide, %wide
  %sum = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %squares)
  ret i32 %sum
}
"""


def _add_neighbours(builder: Any, vector: Any) -> Any:
    return builder.add(*(_pick(builder, vector, range(first, vector.type.count, 2)) for first in (0, 1)))
