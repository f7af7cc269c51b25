"""One forest under its costs, before it meets the other."""

from typing import NamedTuple

import numpy as np
from numba import njit

from numforest.forest.checks import Floats, Ints
from numforest.forest.walks import Arrays
from numforest.mapping.flow import Indices
from numforest.mapping.jit import inlined, part


class Side(NamedTuple):
    edge_ptr: Indices
    child_ptr: Indices
    children: Indices
    order: Indices  # the reachable nodes, by height
    level_ptr: Indices  # height -> range of `order`
    null: Floats  # node -> its null cost
    alone: Floats  # node -> the cost of its cheapest subtree with nothing linked
    slack: Floats  # alternative -> how much dearer than that its own cheapest unlinked subtree is
    chosen: Ints  # node -> the alternative that attains `alone`, until the traceback needs another
    arity: int  # the longest child list


@part
def new_side(arrays: Arrays, null: Floats, structure_weight: float) -> Side:
    """Price every subtree with nothing linked. Of equally cheap ones, take the one the parser likes best.

    alone[v] = null[v] + min over alternatives e of v:
                   −structure_weight · log_weight[e] / 2 + sum(alone[c] for c in children of e)
    """
    edge_ptr, child_ptr, children = (
        arrays[0].view(np.uint32),
        arrays[1].view(np.uint32),
        arrays[2].view(np.uint32),
    )
    log_weights, order, level_ptr = arrays[3], arrays[4].view(np.uint32), arrays[5].view(np.uint32)
    n_nodes, arity = len(edge_ptr) - 1, 0
    alone, likelihood, slack = np.empty(n_nodes), np.empty(n_nodes), np.empty(len(log_weights))
    chosen = np.empty(n_nodes, np.int32)
    for node in order:
        cheapest = np.inf
        for edge in run(edge_ptr, node):
            cost, score = -structure_weight * log_weights[edge] / 2, log_weights[edge]
            for index in run(child_ptr, edge):
                cost += alone[children[index]]
                score += likelihood[children[index]]
            if cost < cheapest or (cost == cheapest and score > likelihood[node]):
                cheapest, likelihood[node], chosen[node] = cost, score, edge
            slack[edge], arity = cost, max(arity, n_children(child_ptr, edge))
        for edge in run(edge_ptr, node):
            slack[edge] -= cheapest
        alone[node] = cheapest + null[node]
    return Side(edge_ptr, child_ptr, children, order, level_ptr, null, alone, slack, chosen, arity)


@inlined
def n_children(child_ptr: Indices, edge: int) -> int:
    return int(np.int64(child_ptr[edge + 1]) - np.int64(child_ptr[edge]))


@njit(inline="always")  # A `loop` may not return a slice.
def children_of(side: Side, edge: int) -> Indices:
    return side.children[side.child_ptr[edge] : side.child_ptr[edge + 1]]


@inlined
def run(pointers: Indices, index: int) -> range:
    """The range that `index` owns. Signed, because Numba makes a float of signed mixed with unsigned."""
    return range(np.int64(pointers[index]), np.int64(pointers[index + 1]))
