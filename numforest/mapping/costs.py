"""Turning users' costs into the arrays that the kernels trust."""

from functools import lru_cache
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from numforest.compiled import loop, part
from numforest.errors import InputError
from numforest.forest import Forest
from numforest.forest.checks import LARGEST, Floats

NullCost = float | tuple[ArrayLike, ArrayLike]
Hashes = NDArray[np.int64]
UNIT = 1.0
_SINGLE, _DOUBLE = np.dtype(np.float32), np.dtype(np.float64)


def real_array(values: Any, shape: tuple[int, ...], name: str) -> NDArray[Any]:
    """Return `values` as an array of real numbers, without a copy where it is one."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise InputError(f"{name} must be a regular array of shape {shape}") from None
    if array.dtype.kind not in "fiub":
        raise InputError(f"{name} must hold real numbers, not {array.dtype}")
    if array.shape != shape:
        raise InputError(f"{name} must have the shape {shape}, an entry per node, not {array.shape}")
    return array


def plain(array: NDArray[Any], dtype: np.dtype[Any] = _DOUBLE) -> Floats:
    """Give an array the type and layout for which the kernels are compiled."""
    return array if array.dtype == dtype and array.flags.carray else array.astype(dtype, "C")


def link_array(link_cost: Any, source: Forest, target: Forest) -> Floats:
    """float32 link costs keep their precision, and any others become float64. None compares the labels."""
    if link_cost is None:
        link_cost = np.not_equal.outer(source.label_hashes, target.label_hashes)
    array = real_array(link_cost, (source.n_nodes, target.n_nodes), "link_cost")
    return plain(array, _SINGLE if array.dtype.char == "f" else _DOUBLE)


def null_arrays(null_cost: Any, source: Forest, target: Forest) -> tuple[Floats, Floats]:
    """Return each side's null costs. An array may be longer than its side."""
    if type(null_cost) in (float, int):
        return _uniform(null_cost, (source.n_nodes | target.n_nodes).bit_length())
    if isinstance(null_cost, tuple | list) or np.ndim(null_cost):
        if len(null_cost) != 2:
            raise InputError("null_cost must be a number, or two arrays: one per source and per target node")
        return (
            plain(real_array(null_cost[0], (source.n_nodes,), "the source's null_cost")),
            plain(real_array(null_cost[1], (target.n_nodes,), "the target's null_cost")),
        )
    return null_arrays(number(null_cost, "null_cost"), source, target)


@lru_cache(maxsize=64)
def _uniform(null_cost: float, size_bits: int) -> tuple[Floats, Floats]:
    both = np.full(1 << size_bits, number(null_cost, "null_cost"))
    return both, both


def number(value: Any, name: str) -> float:
    real = value if type(value) is float else float(real_array(value, (), name))
    if not abs(real) <= LARGEST:
        raise InputError(f"{name} must be a finite number (at most {LARGEST:g} in size), not {value}")
    return real


@part
def unit_costs(source_labels: Hashes, target_labels: Hashes) -> tuple[NDArray[Any], Floats]:
    """Return the link costs, and null costs for either side. Sums of whole numbers are exact in float32."""
    link = np.empty((len(source_labels), len(target_labels)), np.float32)
    for row in range(len(source_labels)):
        label = source_labels[row]
        for column in range(len(target_labels)):
            link[row, column] = label != target_labels[column]
    null = np.empty(max(link.shape))
    for node in range(len(null)):
        null[node] = UNIT
    return link, null


@loop
def check_values(link: Floats, source_null: Floats, target_null: Floats) -> None:
    """Raise FloatingPointError for costs whose sums could be NaN. `explain` then finds the culprit."""
    sound: Any = True
    for row in range(link.shape[0]):
        sound &= abs(source_null[row]) <= LARGEST
    for cell in range(link.size):
        sound &= link.flat[cell] >= -LARGEST
    for column in range(link.shape[1]):
        sound &= abs(target_null[column]) <= LARGEST
    if not sound:
        raise FloatingPointError


def explain(link: NDArray[Any], source_null: Floats, target_null: Floats) -> NoReturn:
    for side, null in (("source", source_null), ("target", target_null)):
        for node, value in enumerate(null.tolist()):
            number(value, f"the null_cost of {side} node {node}")
    row, column = np.argwhere(~(plain(link) >= -LARGEST))[0]
    raise InputError(
        f"link_cost[{row}, {column}] is {link[row, column]}; a link costs a number from {-LARGEST:g} up, "
        "or +inf to forbid it"
    ) from None
