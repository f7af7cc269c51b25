"""map_forests and its result."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from numforest.errors import InputError
from numforest.forest import Forest
from numforest.forest.checks import Floats, Ints
from numforest.forest.walks import Arrays, preorder
from numforest.mapping.costs import NullCost, check_values, explain, null_arrays, number, plain, real_array
from numforest.mapping.jit import entry
from numforest.mapping.side import new_side
from numforest.mapping.table import fill
from numforest.mapping.trace import trace


@dataclass(eq=False)
class Mapping:
    """Two chosen trees and the links between them, all in the node numbers of the two forests."""

    source: Forest
    target: Forest
    cost: float
    links: Ints  # [k, 2], in the source's pre-order
    source_nodes: Ints  # the chosen tree, in pre-order
    target_nodes: Ints
    source_edges: Ints  # the alternative that each of those nodes takes
    target_edges: Ints
    _trees: dict[int, tuple[Forest, Ints]] = field(default_factory=dict, repr=False)

    @property
    def source_nulls(self) -> Ints:
        """The unlinked nodes of the chosen source tree, in pre-order."""
        return _without(self.source_nodes, self.links[:, 0], self.source)

    @property
    def target_nulls(self) -> Ints:
        return _without(self.target_nodes, self.links[:, 1], self.target)

    @property
    def source_tree(self) -> Forest:
        """The chosen source tree as a forest of its own, numbered in post-order."""
        return self.tree(0)[0]

    @property
    def target_tree(self) -> Forest:
        return self.tree(1)[0]

    def tree(self, side: int) -> tuple[Forest, Ints]:
        """Return the chosen tree of side 0 (the source) or 1, and each of its nodes' number in the forest."""
        if side not in self._trees:
            forest, edges = (self.target, self.target_edges) if side else (self.source, self.source_edges)
            self._trees[side] = forest.select(edges)
        return self._trees[side]


def _without(nodes: Ints, linked: Ints, forest: Forest) -> Ints:
    is_linked = np.zeros(forest.n_nodes, np.bool_)
    is_linked[linked] = True
    return nodes[~is_linked.take(nodes)]


def map_forests(
    source: Forest, target: Forest, link_cost: ArrayLike, null_cost: NullCost, structure_weight: float = 0.0
) -> Mapping:
    """Choose a tree from each forest, and a constrained mapping between them, at the least total cost.

    The total is link_cost[i, j] for each link, the null cost of each unlinked node, and
    −structure_weight / 2 times the log weight of each chosen alternative. Siblings are unordered.

    link_cost   [source nodes, target nodes]; +inf forbids a link
    null_cost   a number, or (an array per source node, an array per target node)
    """
    if not (isinstance(source, Forest) and isinstance(target, Forest)):
        raise InputError(f"expected two Forests, not {type(source).__name__} and {type(target).__name__}")
    link = plain(real_array(link_cost, (source.n_nodes, target.n_nodes), "link_cost"))
    nulls = null_arrays(null_cost, source, target)
    try:
        found = _solve(
            source.arrays, target.arrays, link, *nulls, number(structure_weight, "structure_weight")
        )
    except FloatingPointError:
        explain(link, *nulls)
    return Mapping(source, target, *found)


@entry
def _solve(
    source_arrays: Arrays,
    target_arrays: Arrays,
    link: Floats,
    source_null: Floats,
    target_null: Floats,
    structure_weight: float,
) -> tuple[float, Ints, Ints, Ints, Ints, Ints]:
    check_values(link, source_null, target_null)
    source = new_side(source_arrays, source_null, structure_weight)
    target = new_side(target_arrays, target_null, structure_weight)
    n_sources, n_targets = link.shape
    links, n_links = np.empty((min(n_sources, n_targets), 2), np.int32), 0
    if len(links):
        stack = np.empty((len(links), 2), np.int32)
        table = fill(source, target, link)
        n_links = trace(source, target, link, table, n_sources - 1, n_targets - 1, links, stack)

    # The table's own value is a difference of large sums; adding up what was chosen loses no digits.
    cost, linked = 0.0, np.zeros((2, max(n_sources, n_targets)), np.int32)
    for index in range(n_links):
        cost += link[links[index, 0], links[index, 1]]
        linked[0, links[index, 0]] = linked[1, links[index, 1]] = 1
    nodes = preorder(source_arrays, source.chosen)[0], preorder(target_arrays, target.chosen)[0]
    edges = np.empty(len(nodes[0]), np.int32), np.empty(len(nodes[1]), np.int32)
    for which in range(2):
        side, log_weights = (target, target_arrays[3]) if which else (source, source_arrays[3])
        for index, node in enumerate(nodes[which]):
            edges[which][index] = side.chosen[node]
            cost -= structure_weight * log_weights[side.chosen[node]] / 2
            cost += 0.0 if linked[which, node] else side.null[node]
    return cost, links[:n_links], nodes[0], nodes[1], edges[0], edges[1]
