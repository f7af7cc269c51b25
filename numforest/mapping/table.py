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

Source nodes of one height do not depend on each other, so their alternatives, and then the nodes
themselves, pass over the whole target side by side, one in each lane. Time is O(alternatives ×
alternatives) for bounded arity, and memory O(nodes × nodes). Sums have the precision of the link costs.
"""

import numpy as np

from numforest.compiled import inlined, loop, part
from numforest.forest.checks import Floats
from numforest.mapping.flow import Indices
from numforest.mapping.lanes import add, least, load, lower_block, n_lanes, read_block, spread, store
from numforest.mapping.layout import GAINS, MAX_SLOTS, UNDER, WHOLE, Batch, Table, allocate, first_two
from numforest.mapping.matching import match_alone, match_batch
from numforest.mapping.priced import PricedForest, n_children, run


@part
def fill(source: PricedForest, target: PricedForest, link: Floats) -> Table:
    """Return the table of two non-empty forests. Cells of unreachable nodes mean nothing."""
    table, batch = allocate(source, target, link)
    _fill_levels(source, target, link, table, batch)
    return table


@loop
def _fill_levels(
    source: PricedForest, target: PricedForest, link: Floats, table: Table, batch: Batch
) -> None:
    lanes = n_lanes(link)
    for level in range(len(source.level_ptr) - 1):
        nodes = source.order[source.level_ptr[level] : source.level_ptr[level + 1]]
        count = 0
        for node in nodes:
            for edge in run(source.edge_ptr, node):
                arity = n_children(source, edge)
                if arity > MAX_SLOTS:
                    match_alone(source, target, table, node, edge)
                elif arity:
                    batch.edges[count], batch.heads[count] = edge, table.under + node * table.stride
                    count += 1
                if count == lanes or (count and edge + 1 == source.edge_ptr[nodes[-1] + 1]):
                    match_batch(source, target, table, batch, count)
                    count = 0
                if arity:
                    _descend_source(source, node, edge, table)
        for first in range(0, len(nodes), lanes):
            _descend_target(source, nodes[first : first + lanes], target, link, table, batch, level > 0)


@inlined
def _descend_source(source: PricedForest, node: int, edge: int, table: Table) -> None:
    """Lower both rows of `node` to slack(edge) + the row of each child of `edge`."""
    lanes = n_lanes(table.cells)
    cells, stride, under = table.cells, table.stride, table.under
    row, slack = node * stride, spread(source.slack[edge], cells)
    index, last = np.int64(source.child_ptr[edge]), np.int64(source.child_ptr[np.uint32(edge + 1)]) - 1
    while index <= last:  # Two children at a time halves the stores.
        left = source.children[np.uint32(index)] * stride
        right = source.children[np.uint32(min(index + 1, last))] * stride
        for column in range(0, stride, lanes):
            for at in (column, under + column):
                below = least(load(cells, left + at), load(cells, right + at))
                store(cells, row + at, least(load(cells, row + at), add(slack, below)))
        index += 2


@inlined
def _write_gains(link: Floats, node: int, null: float, batch: Batch, row: int) -> None:
    """strips[row + j] = link[node, j] − null − the null cost of j"""
    lanes = n_lanes(link)
    n_columns, strips = link.shape[1], batch.strips
    if n_columns < lanes:
        for column in range(n_columns):
            strips[row + column] = link[node, column] + (batch.savings[column] - null)
        return
    for block in range(0, n_columns, lanes):
        column = min(block, n_columns - lanes)  # The last block overlaps its neighbour.
        saving = add(load(batch.savings, column), spread(-null, link))
        store(strips, row + column, add(load(link, node * n_columns + column), saving))


@inlined
def _descend_target(
    source: PricedForest,
    nodes: Indices,
    target: PricedForest,
    link: Floats,
    table: Table,
    batch: Batch,
    inner: bool,
) -> None:
    """Finish both rows of one source node per lane. Unless they are `inner`, nothing lies under them."""
    lanes = n_lanes(link)
    strips, stride, zero = batch.strips, table.stride, spread(0, link)
    gains, under, whole = GAINS * stride * lanes, UNDER * stride * lanes, WHOLE * stride * lanes
    for lane in range(len(nodes)):
        _write_gains(link, nodes[lane], source.null[nodes[lane]], batch, gains + lane * stride)
    for lane in range(lanes):
        batch.rows[lane] = gains + lane * stride
        batch.heads[lane] = (
            table.under + nodes[lane] * stride if lane < len(nodes) else table.spare + lane * stride
        )
    for column in range(0, stride, lanes):
        read_block(strips, batch.rows, column, strips, whole + column * lanes)
        if inner:
            read_block(table.cells, batch.heads, column, strips, under + column * lanes)

    for position in range(target.level_ptr[1], np.uint32(len(target.order))):
        node = target.order[position]
        best_under, best_whole = load(strips, under + node * lanes), zero
        for edge in run(target.edge_ptr, node):
            left, right = first_two(batch, edge)
            child_under = least(load(strips, under + left), load(strips, under + right))
            child_whole = least(load(strips, whole + left), load(strips, whole + right))
            if target.arity > 2:
                for index in range(
                    np.uint32(target.child_ptr[edge] + 2), target.child_ptr[np.uint32(edge + 1)]
                ):
                    child_under = least(child_under, load(strips, under + target.children[index] * lanes))
                    child_whole = least(child_whole, load(strips, whole + target.children[index] * lanes))
            slack = spread(target.slack[edge], link)
            best_under = least(best_under, add(slack, child_under))
            best_whole = least(best_whole, add(slack, child_whole))
        linked = add(best_under, least(load(strips, whole + node * lanes), zero))
        store(strips, under + node * lanes, best_under)
        store(strips, whole + node * lanes, least(best_whole, linked))

    for lane in range(lanes):
        batch.rows[lane] = batch.heads[lane] - table.under if lane < len(nodes) else batch.heads[lane]
    for column in range(0, stride, lanes):
        lower_block(table.cells, batch.rows, column, strips, whole + column * lanes)
        if inner:
            lower_block(table.cells, batch.heads, column, strips, under + column * lanes)
