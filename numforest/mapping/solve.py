"""map_forests and its result."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from numforest.compiled import loop
from numforest.errors import InputError
from numforest.forest import Forest
from numforest.forest.checks import Floats, Ints
from numforest.forest.walks import from_block, preorder
from numforest.mapping.costs import NullCost, check_values, explain, link_array, null_arrays, number
from numforest.mapping.jit import entry
from numforest.mapping.priced import PricedForest, price_alternatives, priced_as_tree, run
from numforest.mapping.table import fill
from numforest.mapping.trace import trace


@dataclass(eq=False)
class Mapping:
    """Two chosen trees and the links between them, all in the node numbers of the two forests."""

    source: Forest
    target: Forest
    cost: float
    links: Ints  # [k, 2], in the source's pre-order
    _choices: Ints = field(repr=False)  # the alternative of each source node, then of each target node

    @property
    def _chosen(self) -> tuple[Ints, Ints]:
        return self._choices[: self.source.n_nodes], self._choices[self.source.n_nodes :]

    @cached_property
    def source_nodes(self) -> Ints:
        """The nodes of the chosen source tree, in pre-order."""
        return preorder(self.source.block, self._chosen[0])[0]

    @cached_property
    def target_nodes(self) -> Ints:
        return preorder(self.target.block, self._chosen[1])[0]

    @property
    def source_edges(self) -> Ints:
        """The alternative that each of `source_nodes` takes."""
        return self._chosen[0].take(self.source_nodes)

    @property
    def target_edges(self) -> Ints:
        return self._chosen[1].take(self.target_nodes)

    @property
    def source_nulls(self) -> Ints:
        """The unlinked nodes of the chosen source tree, in pre-order."""
        return _without(self.source_nodes, self.links[:, 0], self.source)

    @property
    def target_nulls(self) -> Ints:
        return _without(self.target_nodes, self.links[:, 1], self.target)

    @cached_property
    def source_tree(self) -> Forest:
        """The chosen source tree as a forest of its own, numbered in post-order."""
        return self.source.select(self.source_edges)

    @cached_property
    def target_tree(self) -> Forest:
        return self.target.select(self.target_edges)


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

    link_cost   [source nodes, target nodes]; +inf forbids a link. If it is float32, so is the search
    null_cost   a number, or (an array per source node, an array per target node)
    """
    if not (isinstance(source, Forest) and isinstance(target, Forest)):
        raise InputError(f"expected two Forests, not {type(source).__name__} and {type(target).__name__}")
    link = link_array(link_cost, source, target)
    source_null, target_null = null_arrays(null_cost, source, target)
    weight = number(structure_weight, "structure_weight")
    try:
        cost, links, choices = _solve(source.block, target.block, link, source_null, target_null, weight)
    except FloatingPointError:
        explain(link, source_null, target_null)
    return Mapping(source, target, cost, links, choices)


@entry
def _solve(
    source_block: Ints,
    target_block: Ints,
    link: Floats,
    source_null: Floats,
    target_null: Floats,
    structure_weight: float,
) -> tuple[float, Ints, Ints]:
    check_values(link, source_null, target_null)
    n_sources, n_targets = link.shape
    source_structure, target_structure = from_block(source_block), from_block(target_block)
    chosen = np.empty(n_sources + n_targets, np.int32)
    source = priced_as_tree(source_structure, source_null, chosen[:n_sources], link)
    target = priced_as_tree(target_structure, target_null, chosen[n_sources:], link)
    if len(source.slack) > n_sources:
        price_alternatives(source, source_structure.log_weights, structure_weight)
    if len(target.slack) > n_targets:
        price_alternatives(target, target_structure.log_weights, structure_weight)

    links, n_links = np.empty((min(n_sources, n_targets), 2), np.int32), 0
    if len(links):
        table, stack = fill(source, target, link), np.empty((len(links), 2), np.int32)
        n_links = trace(source, target, link, table, n_sources - 1, n_targets - 1, links, stack)

    # Adding up what was chosen keeps digits that the table, a difference of large sums, may lose.
    scratch = np.empty(len(chosen))
    cost = _tree_cost(source, source_structure.log_weights, structure_weight, links[:n_links, 0], scratch)
    cost += _tree_cost(target, target_structure.log_weights, structure_weight, links[:n_links, 1], scratch)
    for index in range(n_links):
        cost += link[links[index, 0], links[index, 1]]
    return cost, links[:n_links], chosen


@loop
def _tree_cost(
    side: PricedForest, log_weights: Floats, structure_weight: float, linked: Ints, costs: Floats
) -> float:
    """Add up the chosen tree's weights and null costs, less those of `linked`. Overwrites `costs`."""
    for node in range(len(side.chosen)):
        costs[node] = side.null[node]
    for node in linked:
        costs[node] = 0.0
    is_tree, total = len(log_weights) == len(side.chosen), 0.0
    for node in side.order:
        edge = np.uint32(side.chosen[node])
        costs[node] -= structure_weight * log_weights[edge] / 2
        if is_tree:
            total += costs[node]
        else:
            for index in run(side.child_ptr, edge):
                costs[node] += costs[side.children[index]]
            total = costs[node]
    return total
