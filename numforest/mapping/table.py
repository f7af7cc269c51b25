"""The dynamic programme: Zhang's (1996) constrained distance, over packed alternatives.

It stores what linking gains over linking nothing, which is never positive. For a source node i and a
target node j, `whole` is the gain of their two subtrees, and `under` that of what lies under them:

    under(i, j) = min of  slack(e) + slack(f) + match(e, f)     alternatives e of i, f of j
                          slack(e) + under(k, j)                k a child of e; and the mirror image
    whole(i, j) = min of  under(i, j) + min(0, link(i, j) − null(i) − null(j))
                          slack(e) + whole(k, j)                k a child of e; and the mirror image

match(e, f) is the cheapest matching of two child lists under `whole`. This is Algorithm 3.1 of Kadotani
and Arase (2023), except that i and j may both stay unlinked above linked children (the min with 0),
without which the result is not optimal for costs that are no metric.

Source nodes of one height do not depend on each other, so eight of their alternatives, and then eight
of the nodes, pass over the whole target side by side, one in each lane. Time is O(alternatives ×
alternatives) for bounded arity, and memory O(nodes × nodes).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from numforest.forest import Forest
from numforest.forest.checks import Floats
from numforest.mapping.flow import Flow, Indices, match, new_flow
from numforest.mapping.jit import inlined, loop, part
from numforest.mapping.lanes import (
    LANES,
    Lanes,
    add,
    least,
    less,
    load,
    lower_block,
    read_block,
    spread,
    store,
)
from numforest.mapping.narrow import NARROW, match_narrow
from numforest.mapping.side import Side, children_of, n_children, run

# A longer child list would make its seven neighbours in the lanes as slow as itself, so it goes alone.
_MAX_SLOTS = 32
# A strip holds eight rows of the table, transposed. These come first, then one per child position (slot).
_MATCHED, _UNDER, _WHOLE, _FIRST_SLOT = range(4)


class Table(NamedTuple):
    """whole(i, j) is cells[i * stride + j], and under(i, j) lies `under` cells later."""

    cells: Floats
    stride: int
    under: int
    flow: Flow


class _Batch(NamedTuple):
    """Scratch space for the eight source alternatives, or nodes, in the lanes."""

    strips: Floats
    places: Indices  # where in a strip each target child lies; then where each slot's strip starts
    edges: NDArray[np.int64]
    heads: NDArray[np.int64]  # the place of the `under` row of each alternative's node
    rows: NDArray[np.int64]
    values: Floats
    zero_row: int  # what an idle lane reads, and harmlessly writes back


def table_bytes(source: Forest, target: Forest) -> int:
    """Return the memory that `map_forests` allocates at most, a float64 copy of the link costs included."""
    columns = target.n_nodes + LANES
    table = 3 * (source.n_nodes + 1) * columns
    strips = (_FIRST_SLOT + min(len(source.children) + 2, _MAX_SLOTS)) * LANES * columns
    return 8 * (table + strips) + 128 * (len(source.children) + len(target.children) + LANES)


@part
def fill(source: Side, target: Side, link: Floats) -> Table:
    """Return the table of two non-empty forests. Cells of unreachable nodes mean nothing."""
    n_sources, n_targets = link.shape
    stride = (n_targets + LANES - 1) // LANES * LANES
    strip, n_slots = stride * LANES, min(source.arity, _MAX_SLOTS)
    n_cells = (2 * n_sources + 1) * stride
    memory = np.zeros(n_cells + (_FIRST_SLOT + n_slots) * strip + LANES)
    start = -np.int64(memory.ctypes.data) // 8 % LANES  # Lanes that straddle cache lines load at half speed.
    table = Table(memory[start:], stride, n_sources * stride, new_flow(max(source.arity, target.arity)))

    places = np.empty(len(target.children) + n_slots, np.uint32)
    for index in range(len(target.children)):
        places[index] = target.children[index] * LANES
    for slot in range(n_slots):
        places[len(target.children) + slot] = (_FIRST_SLOT + slot) * strip
    edges, heads, rows = np.empty(LANES, np.int64), np.empty(LANES, np.int64), np.empty(LANES, np.int64)
    batch = _Batch(memory[start + n_cells :], places, edges, heads, rows, np.empty(LANES), n_cells - stride)
    _fill_levels(source, target, link, table, batch)
    return table


@loop
def _fill_levels(source: Side, target: Side, link: Floats, table: Table, batch: _Batch) -> None:
    cells, stride, under, _ = table
    for level in range(len(source.level_ptr) - 1):
        nodes = source.order[source.level_ptr[level] : source.level_ptr[level + 1]]
        count = 0
        for node in nodes:
            row, null = cells[node * stride :], source.null[node]
            for column in range(link.shape[1]):
                row[column] = min(link[node, column] - (null + target.null[column]), 0.0)
            _descend_source(source, node, cells, stride, under)
            for edge in run(source.edge_ptr, node):
                arity = n_children(source.child_ptr, edge)
                if arity > _MAX_SLOTS:
                    _match_alone(source, target, table, node, edge)
                elif arity:
                    batch.edges[count], batch.heads[count] = edge, under + node * stride
                    count += 1
                if count == LANES:
                    _match_batch(source, target, table, batch, count)
                    count = 0
        if count:
            _match_batch(source, target, table, batch, count)
        for first in range(0, len(nodes), LANES):
            _descend_target(nodes[first : first + LANES], target, table, batch)
        for node in nodes:
            _descend_source(source, node, cells, stride, stride - stride)


@inlined
def _descend_source(source: Side, node: int, cells: Floats, stride: int, half: int) -> None:
    """Lower the row of `node` to slack(e) + the row of k, for each child k of each alternative e."""
    row = half + node * stride
    for edge in run(source.edge_ptr, node):
        slack = spread(source.slack[edge])
        for index in run(source.child_ptr, edge):
            below = half + source.children[index] * stride
            for column in range(0, stride, LANES):
                through = add(slack, load(cells, below + column))
                store(cells, row + column, least(load(cells, row + column), through))


@loop
def _descend_target(nodes: Indices, target: Side, table: Table, batch: _Batch) -> None:
    """Finish `under` for up to eight source nodes, and turn their rows of link gains into `whole`."""
    strips, stride = batch.strips, table.stride
    under, whole = _UNDER * stride * LANES, _WHOLE * stride * LANES
    for lane in range(LANES):
        batch.rows[lane] = nodes[lane] * stride if lane < len(nodes) else batch.zero_row
        batch.heads[lane] = table.under + nodes[lane] * stride if lane < len(nodes) else batch.zero_row
    for column in range(0, stride, LANES):
        read_block(table.cells, batch.heads, column, strips, under + column * LANES)
        read_block(table.cells, batch.rows, column, strips, whole + column * LANES)
    for node in target.order:
        best_under, best_whole = load(strips, under + node * LANES), spread(0.0)
        for edge in run(target.edge_ptr, node):
            child_under = child_whole = spread(0.0)
            for index in run(target.child_ptr, edge):
                child_under = least(child_under, load(strips, under + batch.places[index]))
                child_whole = least(child_whole, load(strips, whole + batch.places[index]))
            slack = spread(target.slack[edge])
            best_under = least(best_under, add(slack, child_under))
            best_whole = least(best_whole, add(slack, child_whole))
        store(strips, under + node * LANES, best_under)
        store(
            strips,
            whole + node * LANES,
            least(best_whole, add(best_under, load(strips, whole + node * LANES))),
        )
    for column in range(0, stride, LANES):
        lower_block(table.cells, batch.heads, column, strips, under + column * LANES)
        lower_block(table.cells, batch.rows, column, strips, whole + column * LANES)


@loop
def _match_batch(source: Side, target: Side, table: Table, batch: _Batch, count: int) -> None:
    """Lower `under` by the matchings of `count` source alternatives with every target alternative."""
    strips, places, stride = batch.strips, batch.places, table.stride
    slots, n_slots = len(target.children), 0
    for lane in range(LANES):
        batch.values[lane] = source.slack[batch.edges[lane]] if lane < count else 0.0
        if lane < count:
            n_slots = max(n_slots, n_children(source.child_ptr, batch.edges[lane]))
        else:
            batch.heads[lane] = batch.zero_row
    source_slack = load(batch.values, 0)
    for slot in range(n_slots):
        for lane in range(LANES):
            batch.rows[lane] = batch.zero_row
            if lane < count and slot < n_children(source.child_ptr, batch.edges[lane]):
                batch.rows[lane] = source.children[source.child_ptr[batch.edges[lane]] + slot] * stride
        for column in range(0, stride, LANES):
            read_block(table.cells, batch.rows, column, strips, places[slots + slot] + column * LANES)

    left, right = _FIRST_SLOT * stride * LANES, (_FIRST_SLOT + 1) * stride * LANES
    for position in range(target.level_ptr[1], len(target.order)):
        node, best = target.order[position], spread(0.0)
        for edge in run(target.edge_ptr, node):
            first, arity = np.int64(target.child_ptr[edge]), n_children(target.child_ptr, edge)
            slack = spread(target.slack[edge])
            if arity == n_slots == 2:
                straight = add(load(strips, left + places[first]), load(strips, right + places[first + 1]))
                crossed = add(load(strips, right + places[first]), load(strips, left + places[first + 1]))
                matched = least(straight, crossed)
            elif min(arity, n_slots) <= NARROW:
                short, long = (first, slots) if arity < n_slots else (slots, first)
                matched = match_narrow(strips, places, short, min(arity, n_slots), long, max(arity, n_slots))
            else:
                matched = _match_wide(source, target, table, batch, n_slots, edge, slack, best)
            best = least(best, add(slack, matched))
        store(strips, node * LANES, add(source_slack, best))
    for column in range(0, stride, LANES):
        lower_block(table.cells, batch.heads, column, strips, column * LANES)


@inlined
def _match_wide(
    source: Side,
    target: Side,
    table: Table,
    batch: _Batch,
    n_slots: int,
    edge: int,
    slack: Lanes,
    best: Lanes,
) -> Lanes:
    """Match long child lists by flow, in those lanes where a bound leaves room to beat `best`."""
    strips, places, slots = batch.strips, batch.places, len(target.children)
    bound = spread(0.0)
    for index in run(target.child_ptr, edge):
        cheapest = spread(0.0)
        for slot in range(slots, slots + n_slots):
            cheapest = least(cheapest, load(strips, places[index] + places[slot]))
        bound = add(bound, cheapest)
    hopeful = less(add(slack, bound), best)
    if not hopeful:
        return spread(0.0)
    store(batch.values, 0, spread(0.0))
    for lane in range(LANES):
        if hopeful >> lane & 1:
            sources, targets = children_of(source, batch.edges[lane]), children_of(target, edge)
            batch.values[lane] = match(table.cells, table.stride, sources, targets, table.flow)
    return load(batch.values, 0)


@inlined
def _match_alone(source: Side, target: Side, table: Table, node: int, edge: int) -> None:
    """`_match_batch` for one very wide source alternative."""
    for column in target.order:
        cell = table.under + node * table.stride + column
        for other in run(target.edge_ptr, column):
            sources, targets = children_of(source, edge), children_of(target, other)
            matched = match(table.cells, table.stride, sources, targets, table.flow) if len(targets) else 0.0
            table.cells[cell] = min(table.cells[cell], source.slack[edge] + (target.slack[other] + matched))
