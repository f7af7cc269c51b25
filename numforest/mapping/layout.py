"""The memory in which the dynamic programme works."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from numforest.compiled import inlined, part
from numforest.forest import Forest
from numforest.forest.checks import Floats
from numforest.mapping.flow import Flow, Indices, new_flow
from numforest.mapping.lanes import CACHE_LINE, n_lanes, spread, store
from numforest.mapping.priced import PricedForest, n_children

# A strip holds one row per lane, transposed: for each target node, one value per lane. There is one strip for
# each of these purposes (GAINS holds its rows as they are), then one per child position, or slot.
MATCHED, GAINS, UNDER, WHOLE, FIRST_SLOT = range(5)
# A longer child list would make its neighbours in the lanes as slow as itself, so it goes alone.
MAX_SLOTS = 32


class Table(NamedTuple):
    """whole(i, j) is cells[i * stride + j], and under(i, j) lies `under` cells later."""

    cells: Floats
    stride: int  # leaves a column of zeros after the last target node
    under: int
    spare: int  # the place of one row per lane, where it writes when idle; the first stays all zeros
    flow: Flow


class Batch(NamedTuple):
    """Scratch space for the source alternatives, or nodes, in the lanes."""

    strips: Floats
    savings: Floats  # target node -> minus its null cost
    values: Floats  # one per lane
    # Where in a strip the first two children of each target alternative lie (the zeros stand in for a
    # missing one); from `children` on, where all of the target's children lie; from `slots` on, where
    # each slot's strip starts.
    places: Indices
    children: int
    slots: int
    edges: NDArray[np.int64]  # lane -> source alternative
    heads: NDArray[np.int64]  # lane -> the place of its node's `under` row
    rows: NDArray[np.int64]  # lane -> the place of any other row


def table_bytes(source: Forest, target: Forest) -> int:
    """Return the most memory that `map_forests` allocates, a float64 copy of the link costs included."""
    columns = target.n_nodes + CACHE_LINE // 4
    per_column = 3 * 8 * source.n_nodes + (2 + FIRST_SLOT + MAX_SLOTS) * CACHE_LINE
    items = sum(side.n_nodes + side.n_edges + len(side.children) for side in (source, target))
    return columns * per_column + 80 * items


@part
def allocate(source: PricedForest, target: PricedForest, link: Floats) -> tuple[Table, Batch]:
    (n_sources, n_targets), lanes = link.shape, n_lanes(link)
    stride = (n_targets // lanes + 1) * lanes
    n_slots = min(max(source.arity, 2), MAX_SLOTS)
    n_cells, n_strips = (2 * n_sources + lanes) * stride, (FIRST_SLOT + n_slots) * lanes * stride
    memory = np.empty(n_cells + n_strips + stride + 2 * lanes, link.dtype)
    # Lanes that straddle two cache lines load at half speed.
    cells = memory[-np.int64(memory.ctypes.data) % CACHE_LINE // memory.itemsize :]
    for place in range(0, n_cells + FIRST_SLOT * lanes * stride, lanes):
        store(cells, place, spread(0, cells))
    savings = cells[n_cells + n_strips :]
    for node in range(n_targets):
        savings[node] = -target.null[node]

    children = 2 * len(target.slack)
    slots = children + len(target.children)
    places = np.empty(slots + n_slots, np.uint32)
    for index in range(len(target.children)):
        places[children + index] = target.children[index] * lanes
    for slot in range(n_slots):
        places[slots + slot] = (FIRST_SLOT + slot) * lanes * stride
    for edge in range(len(target.slack)):
        first, arity = children + target.child_ptr[edge], n_children(target, edge)
        left, right = places[first], places[first + 1]
        places[2 * edge] = left if arity > 0 else n_targets * lanes
        places[2 * edge + 1] = right if arity > 1 else n_targets * lanes

    by_lane = np.empty((3, lanes), np.int64)
    flow = new_flow(max(source.arity, target.arity))
    return (
        Table(cells, stride, n_sources * stride, 2 * n_sources * stride, flow),
        Batch(
            cells[n_cells:],
            savings,
            savings[stride:],
            places,
            children,
            slots,
            by_lane[0],
            by_lane[1],
            by_lane[2],
        ),
    )


@inlined
def first_two(batch: Batch, edge: int) -> tuple[int, int]:
    """The places of a target alternative's first two children."""
    left = np.uint64(2) * np.uint64(edge)
    return batch.places[left], batch.places[left + np.uint64(1)]
