"""The term slack(e) + slack(f) + match(e, f), for source alternatives e against every target alternative."""

import numpy as np

from numforest.compiled import inlined, loop
from numforest.forest.checks import Floats
from numforest.mapping.flow import Indices, match
from numforest.mapping.lanes import (
    Lanes,
    add,
    least,
    less,
    load,
    lower_block,
    n_lanes,
    read_block,
    spread,
    store,
)
from numforest.mapping.layout import FIRST_SLOT, MATCHED, Batch, Table, first_two
from numforest.mapping.narrow import NARROW, match_narrow
from numforest.mapping.priced import PricedForest, children_of, n_children, run


@inlined
def match_batch(source: PricedForest, target: PricedForest, table: Table, batch: Batch, count: int) -> None:
    """Lower the `under` rows of the nodes whose alternatives fill the first `count` lanes."""
    lanes = n_lanes(batch.strips)
    strips, stride, n_slots = batch.strips, table.stride, 2
    store(batch.values, 0, spread(0, strips))
    for lane in range(count):
        batch.values[lane] = source.slack[batch.edges[lane]]
        n_slots = max(n_slots, n_children(source, batch.edges[lane]))
    for lane in range(count, lanes):
        batch.heads[lane] = table.spare + lane * stride
    for slot in range(n_slots):
        for lane in range(lanes):
            batch.rows[lane] = table.spare
        for lane in range(count):
            if slot < n_children(source, batch.edges[lane]):
                batch.rows[lane] = source.children[source.child_ptr[batch.edges[lane]] + slot] * stride
        for column in range(0, stride, lanes):
            read_block(
                table.cells, batch.rows, column, strips, ((FIRST_SLOT + slot) * stride + column) * lanes
            )
    if n_slots == 2 and target.arity <= 2:
        _sweep_binary(target, batch, stride * lanes)
    else:
        _sweep(source, target, table, batch, n_slots)
    for column in range(0, stride, lanes):
        lower_block(table.cells, batch.heads, column, strips, (MATCHED * stride + column) * lanes)


@inlined
def _sweep_binary(target: PricedForest, batch: Batch, strip: int) -> None:
    """`_sweep` with no branch on arity, so that the hottest loop of full charts stays in registers."""
    lanes = n_lanes(batch.strips)
    strips, source_slack = batch.strips, load(batch.values, 0)
    first, second = strips[FIRST_SLOT * strip :], strips[(FIRST_SLOT + 1) * strip :]
    for position in range(target.level_ptr[1], np.uint32(len(target.order))):
        node, best = target.order[position], spread(0, strips)
        for edge in run(target.edge_ptr, node):
            left, right = first_two(batch, edge)
            straight = add(load(first, left), load(second, right))
            crossed = add(load(second, left), load(first, right))
            best = least(best, add(spread(target.slack[edge], strips), least(straight, crossed)))
        store(strips, MATCHED * strip + node * lanes, add(source_slack, best))


@inlined
def _sweep(source: PricedForest, target: PricedForest, table: Table, batch: Batch, n_slots: int) -> None:
    lanes = n_lanes(batch.strips)
    strips, slots, source_slack = batch.strips, batch.slots, load(batch.values, 0)
    for position in range(target.level_ptr[1], np.uint32(len(target.order))):
        node, best = target.order[position], spread(0, strips)
        for edge in run(target.edge_ptr, node):
            first, arity = batch.children + target.child_ptr[edge], n_children(target, edge)
            slack, shorter = spread(target.slack[edge], strips), min(arity, n_slots)
            if arity <= 2:
                matched = match_narrow(strips, batch.places, 2 * np.int64(edge), np.int64(2), slots, n_slots)
            elif shorter <= NARROW:
                short, long = (first, slots) if arity < n_slots else (slots, first)
                matched = match_narrow(strips, batch.places, short, shorter, long, max(arity, n_slots))
            else:
                matched = _match_wide(source, target, table, batch, n_slots, edge, slack, best)
            best = least(best, add(slack, matched))
        store(strips, (MATCHED * table.stride + node) * lanes, add(source_slack, best))


@inlined
def _match_wide(
    source: PricedForest,
    target: PricedForest,
    table: Table,
    batch: Batch,
    n_slots: int,
    edge: int,
    slack: Lanes,
    best: Lanes,
) -> Lanes:
    """Match long child lists by flow, in those lanes where a bound leaves room to beat `best`."""
    lanes, zero = n_lanes(batch.strips), spread(0, batch.strips)
    slots = batch.places[batch.slots : batch.slots + n_slots]
    children = batch.places[batch.children + target.child_ptr[edge] :][: n_children(target, edge)]
    hopeful = less(add(slack, _bound(batch.strips, children, slots)), best)
    if not hopeful:
        return zero
    hopeful &= less(add(slack, _bound(batch.strips, slots, children)), best)
    store(batch.values, 0, zero)
    for lane in range(lanes):
        if hopeful >> lane & 1:
            sources, targets = children_of(source, batch.edges[lane]), children_of(target, edge)
            batch.values[lane] = match(table.cells, table.stride, sources, targets, table.flow)
    return load(batch.values, 0)


@inlined
def _bound(strips: Floats, choosers: Indices, partners: Indices) -> Lanes:
    """No matching gains more than if every chooser could have its favourite partner."""
    bound = spread(0, strips)
    for chooser in choosers:
        favourite = spread(0, strips)
        for partner in partners:
            favourite = least(favourite, load(strips, chooser + partner))
        bound = add(bound, favourite)
    return bound


@loop
def match_alone(source: PricedForest, target: PricedForest, table: Table, node: int, edge: int) -> None:
    """`match_batch` for one very wide source alternative."""
    for column in target.order[target.level_ptr[1] :]:
        cell = table.under + node * table.stride + column
        for other in run(target.edge_ptr, column):
            sources, targets = children_of(source, edge), children_of(target, other)
            matched = match(table.cells, table.stride, sources, targets, table.flow)
            table.cells[cell] = min(table.cells[cell], source.slack[edge] + (target.slack[other] + matched))
