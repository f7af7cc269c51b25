"""Reading links and trees back from the table, which stores values but no decisions."""

import numpy as np

from numforest.compiled import inlined, loop
from numforest.forest.checks import Floats, Ints
from numforest.mapping.flow import MATES, UNMATCHED, match, tied_with, uncross
from numforest.mapping.layout import Table
from numforest.mapping.priced import PricedForest, children_of, run


@loop
def trace(
    source: PricedForest,
    target: PricedForest,
    link: Floats,
    table: Table,
    i: int,
    j: int,
    links: Ints,
    stack: Ints,
) -> int:
    """Write the links behind whole(i, j) into `links`, in the source's pre-order, and return their number.

    Overwrites both sides' `chosen` along the way. `links` and `stack` need a row of two numbers for each
    node of the smaller side. Of tied choices the first is taken: to link the two nodes, to leave the
    source node unlinked, to leave the target node unlinked, to match their children.
    """
    cells, stride, under, _, flow = table
    stack[0, 0], stack[0, 1], depth, n_links = i, j, 1, 0
    while depth:
        depth -= 1
        i, j, half = stack[depth, 0], stack[depth, 1], 0
        while cells[half + i * stride + j] < 0:
            goal = tied_with(cells[half + i * stride + j], cells)
            gain = min(link[i, j] - (source.null[i] + target.null[j]), 0.0)
            here = np.inf if half else cells[under + i * stride + j] + gain
            source_edge = target_edge = 0
            if not (gain < 0 and here <= goal):
                by_source, down_source, source_child = _descent(source, i, cells, half + j, stride, goal)
                by_target, down_target, target_child = _descent(target, j, cells, half + i * stride, 1, goal)
                descent = min(by_source, by_target)
                if half and descent > goal:
                    here, source_edge, target_edge = _best_match(source, target, table, i, j, goal)
                if descent <= max(goal, here):
                    if by_source <= max(goal, by_target):
                        source.chosen[i], i = down_source, source_child
                    else:
                        target.chosen[j], j = down_target, target_child
                    continue
            if half:
                source.chosen[i], target.chosen[j] = source_edge, target_edge
                sources, targets = children_of(source, source_edge), children_of(target, target_edge)
                if here > goal:  # Otherwise the search stopped at this very matching.
                    match(cells, stride, sources, targets, flow)
                uncross(cells, len(sources), flow)
                for index in range(len(sources) - 1, -1, -1):
                    mate = flow.integers[MATES, index]
                    if mate != UNMATCHED:
                        stack[depth, 0], stack[depth, 1] = sources[index], targets[mate]
                        depth += 1
                break
            if gain < 0:
                links[n_links, 0], links[n_links, 1] = i, j
                n_links += 1
            half = under
    return n_links


@inlined
def _descent(
    side: PricedForest, node: int, cells: Floats, start: int, step: int, goal: float
) -> tuple[float, int, int]:
    """Return the value, alternative and child of the best way down, or the first to reach `goal`."""
    best, best_edge, best_child = np.inf, 0, 0
    for edge in run(side.edge_ptr, node):
        for index in run(side.child_ptr, edge):
            value = side.slack[edge] + cells[start + side.children[index] * step]
            # On a tie, keep the alternative that the parser likes best.
            if (value < best and best > goal) or (value <= goal and edge == side.chosen[node] != best_edge):
                best, best_edge, best_child = value, int(np.int64(edge)), int(np.int64(side.children[index]))
    return best, best_edge, best_child


@inlined
def _best_match(
    source: PricedForest, target: PricedForest, table: Table, i: int, j: int, goal: float
) -> tuple[float, int, int]:
    """Return the value and two alternatives of the best matching, or the first to reach `goal`."""
    best, best_source, best_target = np.inf, 0, 0
    for source_turn in run(source.edge_ptr, i):
        source_edge = _chosen_first(source, i, source_turn)
        for target_turn in run(target.edge_ptr, j):
            target_edge = _chosen_first(target, j, target_turn)
            sources, targets = children_of(source, source_edge), children_of(target, target_edge)
            matched = match(table.cells, table.stride, sources, targets, table.flow)
            value = source.slack[source_edge] + (target.slack[target_edge] + matched)
            if value < best:
                best, best_source, best_target = value, source_edge, target_edge
                if value <= goal:
                    return best, best_source, best_target
    return best, best_source, best_target


@inlined
def _chosen_first(side: PricedForest, node: int, turn: int) -> int:
    """Order a node's alternatives so that the one it would take unlinked comes first."""
    edge = np.int64(turn)
    if edge == side.edge_ptr[node]:
        return int(side.chosen[node])
    return int(edge - 1 if edge <= side.chosen[node] else edge)
