"""The cheapest matching of two child lists, as a minimum-cost flow (Zhang 1996).

No cell is positive, so leaving a child unmatched is the same as matching it at 0, and the flow network
reduces to a rectangular assignment: one unit from each child of the shorter list to one of the longer.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from numforest.compiled import inlined, loop, part
from numforest.forest.checks import Floats

Indices = NDArray[np.uint32]  # Unsigned, so that indexing needs no test for a negative index.
UNMATCHED = -1


class Flow(NamedTuple):
    """Scratch space. `match` leaves each source child's partner, as a position, in `integers[MATES]`."""

    integers: NDArray[np.int64]
    reals: Floats


_PLACES, _TARGET_PLACES, MATES, _TARGET_MATES, _CAME_FROM, _SETTLED = range(6)


@part
def new_flow(arity: int) -> Flow:
    return Flow(np.empty((6, arity), np.int64), np.empty((4, arity)))


@loop
def match(cells: Floats, stride: int, sources: Indices, targets: Indices, flow: Flow) -> float:
    """Return the least sum of cells[source * stride + target] over one-to-one pairs."""
    integers = flow.integers
    for index in range(len(sources)):
        integers[_PLACES, index], integers[MATES, index] = sources[index] * stride, UNMATCHED
    for index in range(len(targets)):
        integers[_TARGET_PLACES, index], integers[_TARGET_MATES, index] = targets[index], UNMATCHED
    places, target_places = integers[_PLACES], integers[_TARGET_PLACES]
    if len(sources) == len(targets) == 1:
        integers[MATES, 0] = 0
        return float(cells[places[0] + target_places[0]])
    if len(sources) == len(targets) == 2:
        straight = cells[places[0] + target_places[0]] + cells[places[1] + target_places[1]]
        crossed = cells[places[0] + target_places[1]] + cells[places[1] + target_places[0]]
        integers[MATES, 0], integers[MATES, 1] = crossed < straight, crossed >= straight
        return float(min(straight, crossed))
    return _assign(cells, len(sources), len(targets), flow)


@inlined
def _assign(cells: Floats, n_sources: int, n_targets: int, flow: Flow) -> float:
    """Successive shortest paths, from the rows (the shorter list) to the columns.

    Each row in turn sends its unit along the cheapest path to a free column, found by Dijkstra's algorithm
    on costs that prices keep non-negative. Time O(rows² · columns) at worst, and O(rows · columns) when the
    rows want different columns.
    """
    integers, reals = flow
    # A cell's place is the sum of its two sides' places, so either side can be the rows.
    swap = 1 if n_sources > n_targets else 0
    n_rows, n_columns = min(n_sources, n_targets), max(n_sources, n_targets)
    rows, columns = integers[_PLACES + swap], integers[_TARGET_PLACES - swap]
    row_mate, column_mate = integers[MATES + swap], integers[_TARGET_MATES - swap]
    came_from, settled = integers[_CAME_FROM], integers[_SETTLED]
    distance, row_price, column_price, barred = reals[0], reals[1], reals[2], reals[3]
    for column in range(n_columns):  # A column is barred by inf once it is taken.
        column_price[column], barred[column], settled[column] = 0.0, 0.0, -1

    for start in range(n_rows):
        # Most paths have one step: the row's cheapest column is free. This scan for it has no branches.
        nearest, shortest, shortest_free = 0, np.inf, np.inf
        for column in range(n_columns):
            length = cells[np.uint64(rows[start] + columns[column])] - column_price[column]
            if_free = length + barred[column]
            nearest = column if if_free < shortest_free else nearest
            shortest, shortest_free = min(shortest, length), min(shortest_free, if_free)
            distance[column], came_from[column] = length, start
        if shortest_free == shortest:
            row_mate[start], column_mate[nearest] = nearest, start
            row_price[start], barred[nearest] = shortest, np.inf
            continue
        row, reached, row_price[start] = start, 0.0, 0.0
        while True:
            nearest, shortest, so_far = 0, np.inf, reached - row_price[row]
            for column in range(n_columns):
                if settled[column] == start:
                    continue
                length = so_far + cells[rows[row] + columns[column]] - column_price[column]
                if length < distance[column]:
                    distance[column], came_from[column] = length, row
                # Of equally near columns take the first free one: it ends the search.
                if distance[column] < shortest or (
                    distance[column] == shortest and column_mate[column] == UNMATCHED != column_mate[nearest]
                ):
                    nearest, shortest = column, distance[column]
            reached = shortest
            if column_mate[nearest] == UNMATCHED:
                break
            settled[nearest], row = start, column_mate[nearest]
        row_price[start], barred[nearest] = reached, np.inf
        for column in range(n_columns):
            if settled[column] == start:
                row_price[column_mate[column]] += reached - distance[column]
                column_price[column] -= reached - distance[column]
        while nearest != UNMATCHED:
            row = came_from[nearest]
            column_mate[nearest], row_mate[row], nearest = row, nearest, row_mate[row]

    total = 0.0
    for row in range(n_rows):
        total += cells[rows[row] + columns[row_mate[row]]]
    return total


@inlined
def tied_with(gain: float, cells: Floats) -> float:
    """The least gain that counts as equal to `gain`: its terms may have been added in another order."""
    epsilon = 2.0**-23 if cells.itemsize == 4 else 2.0**-52  # `np.finfo` here would make Numba load scipy.
    return gain * (1 - 4 * epsilon)


@inlined
def uncross(cells: Floats, n_sources: int, flow: Flow) -> None:
    """After `match`, drop the pairs that gain nothing, and put tied pairs in the order of the sentence."""
    places, target_places, mates = flow.integers[_PLACES], flow.integers[_TARGET_PLACES], flow.integers[MATES]
    for right in range(n_sources):
        if mates[right] == UNMATCHED:
            continue
        for left in range(right):
            if mates[left] > mates[right]:
                early, late = target_places[mates[right]], target_places[mates[left]]
                crossed = cells[places[left] + late] + cells[places[right] + early]
                if cells[places[left] + early] + cells[places[right] + late] <= tied_with(crossed, cells):
                    mates[left], mates[right] = mates[right], mates[left]
    for index in range(n_sources):
        if mates[index] != UNMATCHED and cells[places[index] + target_places[mates[index]]] == 0:
            mates[index] = UNMATCHED
