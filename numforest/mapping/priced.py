"""One forest under its costs, before it meets the other."""

from typing import NamedTuple

import numpy as np
from numba import njit

from numforest.compiled import inlined, part
from numforest.forest.checks import Floats, Ints
from numforest.forest.walks import Structure
from numforest.mapping.flow import Indices


class PricedForest(NamedTuple):
    edge_ptr: Indices
    child_ptr: Indices
    children: Indices
    order: Indices  # the reachable nodes, by height
    level_ptr: Indices  # height -> range of `order`
    null: Floats  # node -> its null cost
    slack: Floats  # alternative -> how much more than its node's cheapest it costs with nothing linked
    chosen: Ints  # node -> that cheapest alternative, until the traceback needs another
    arity: int  # the longest child list


@part
def priced(
    structure: Structure, null: Floats, structure_weight: float, chosen: Ints, like: Floats
) -> PricedForest:
    """Overwrites `chosen`, which has a place for each node. `like` lends `slack` its precision."""
    side = priced_as_tree(structure, null, chosen, like)
    if len(side.slack) > len(chosen):
        _price_alternatives(side, structure.log_weights, structure_weight)
    return side


@part
def priced_as_tree(structure: Structure, null: Floats, chosen: Ints, like: Floats) -> PricedForest:
    """Let every node take its first alternative, with no slack."""
    slack, arity = np.empty(len(structure.child_ptr) - 1, like.dtype), 0
    for edge in range(len(slack)):
        slack[edge] = 0
        arity = max(arity, structure.child_ptr[edge + 1] - structure.child_ptr[edge])
    for node in range(len(chosen)):
        chosen[node] = structure.edge_ptr[node]
    return PricedForest(
        edge_ptr=structure.edge_ptr.view(np.uint32),
        child_ptr=structure.child_ptr.view(np.uint32),
        children=structure.children.view(np.uint32),
        order=structure.order.view(np.uint32),
        level_ptr=structure.level_ptr.view(np.uint32),
        null=null,
        slack=slack,
        chosen=chosen,
        arity=arity,
    )


@part
def _price_alternatives(side: PricedForest, log_weights: Floats, structure_weight: float) -> None:
    """Fill `chosen` and `slack`. Of equally cheap subtrees, take the one that the parser likes best.

    alone[v] = null[v] + min over alternatives e of v:
                   −structure_weight · log_weight[e] / 2 + sum(alone[c] for c in children of e)
    """
    alone, likelihood, costs = (
        np.empty(len(side.chosen)),
        np.empty(len(side.chosen)),
        np.empty(len(log_weights)),
    )
    for node in side.order:
        cheapest = np.inf
        for edge in run(side.edge_ptr, node):
            cost, score = -structure_weight * log_weights[edge] / 2, log_weights[edge]
            for index in run(side.child_ptr, edge):
                cost += alone[side.children[index]]
                score += likelihood[side.children[index]]
            if cost < cheapest or (cost == cheapest and score > likelihood[node]):
                cheapest, likelihood[node], side.chosen[node] = cost, score, edge
            costs[edge] = cost
        for edge in run(side.edge_ptr, node):
            side.slack[edge] = costs[edge] - cheapest
        alone[node] = cheapest + side.null[node]


@inlined
def run(pointers: Indices, index: int | np.uint32) -> range:
    """The range that `index` owns. It is unsigned, which spares each use the test for a negative index."""
    return range(pointers[np.uint32(index)], pointers[np.uint32(index + 1)])


@inlined
def n_children(side: PricedForest, edge: int) -> int:
    return int(np.int64(side.child_ptr[np.uint32(edge + 1)]) - np.int64(side.child_ptr[np.uint32(edge)]))


@njit(inline="always")  # A `loop` may not return a slice.
def children_of(side: PricedForest, edge: int) -> Indices:
    return side.children[side.child_ptr[np.uint32(edge)] : side.child_ptr[np.uint32(edge + 1)]]
