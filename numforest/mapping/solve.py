"""map_forests and its result."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from numforest.compiled import loop
from numforest.errors import InputError
from numforest.forest import Forest
from numforest.forest.checks import Floats, Ints
from numforest.forest.derivation import Derivation
from numforest.forest.walks import from_block
from numforest.mapping.costs import (
    UNIT,
    Hashes,
    NullCost,
    check_values,
    explain,
    link_array,
    null_arrays,
    number,
    unit_costs,
)
from numforest.mapping.jit import entry
from numforest.mapping.priced import PricedForest, priced, run
from numforest.mapping.table import fill
from numforest.mapping.trace import trace

_INT32 = np.dtype(np.int32)


@dataclass(eq=False)
class Mapping:
    """Two chosen trees and the links between them, all in the node numbers of the two forests."""

    source: Forest
    target: Forest
    cost: float
    links: Ints  # [k, 2], in the source's pre-order
    _choices: Ints = field(repr=False)  # the alternative of each source node, then of each target node

    @cached_property
    def derivations(self) -> tuple[Derivation, Derivation]:
        """The two chosen trees, as they lie in their forests."""
        source, target, choices = self.source, self.target, self._choices
        return Derivation(source, choices[: source.n_nodes]), Derivation(target, choices[source.n_nodes :])

    @property
    def source_nodes(self) -> Ints:
        """The nodes of the chosen source tree, in pre-order."""
        return self.derivations[0].nodes

    @property
    def target_nodes(self) -> Ints:
        return self.derivations[1].nodes

    @property
    def source_edges(self) -> Ints:
        """The alternative that each of `source_nodes` takes."""
        return self.derivations[0].edges

    @property
    def target_edges(self) -> Ints:
        return self.derivations[1].edges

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
        return self.derivations[0].tree

    @property
    def target_tree(self) -> Forest:
        return self.derivations[1].tree


def _without(nodes: Ints, linked: Ints, forest: Forest) -> Ints:
    is_linked = np.zeros(forest.n_nodes, np.bool_)
    is_linked[linked] = True
    return nodes[~is_linked.take(nodes)]


def map_forests(
    source: Forest,
    target: Forest,
    link_cost: ArrayLike | None = None,
    null_cost: NullCost = UNIT,
    structure_weight: float = 0.0,
) -> Mapping:
    """Choose a tree from each forest, and a constrained mapping between them, at the least total cost.

    The total is link_cost[i, j] for each link, the null cost of each unlinked node, and
    −structure_weight / 2 times the log weight of each chosen alternative. Siblings are unordered.

    link_cost   [source nodes, target nodes]; +inf forbids a link. If it is float32, so is the search.
                By default a link costs 0 between equal labels, and 1 between others
    null_cost   a number, or (an array per source node, an array per target node)
    """
    if not (isinstance(source, Forest) and isinstance(target, Forest)):
        raise InputError(f"expected two Forests, not {type(source).__name__} and {type(target).__name__}")
    n_sources, n_targets = source.n_nodes, target.n_nodes
    # Arrays that a kernel makes cost half a microsecond each to hand back.
    links = np.empty((n_sources if n_sources < n_targets else n_targets, 2), _INT32)
    choices = np.empty(n_sources + n_targets, _INT32)
    if link_cost is None and null_cost is UNIT and type(structure_weight) is float and not structure_weight:
        cost, n_links = _solve_labels(
            source.block, target.block, source.label_hashes, target.label_hashes, links, choices
        )
        return Mapping(source, target, cost, links[:n_links], choices)

    link = link_array(link_cost, source, target)
    source_null, target_null = null_arrays(null_cost, source, target)
    weight = number(structure_weight, "structure_weight")
    try:
        cost, n_links = _solve(
            source.block, target.block, link, source_null, target_null, weight, links, choices
        )
    except FloatingPointError:
        explain(link, source_null, target_null)
    return Mapping(source, target, cost, links[:n_links], choices)


@entry
def _solve_labels(
    source_block: Ints,
    target_block: Ints,
    source_labels: Hashes,
    target_labels: Hashes,
    links: Ints,
    chosen: Ints,
) -> tuple[float, int]:
    """`_solve` under unit costs."""
    link, null = unit_costs(source_labels, target_labels)
    return _solve(source_block, target_block, link, null, null, 0.0, links, chosen)


@entry
def _solve(
    source_block: Ints,
    target_block: Ints,
    link: Floats,
    source_null: Floats,
    target_null: Floats,
    structure_weight: float,
    links: Ints,
    chosen: Ints,
) -> tuple[float, int]:
    """Return the cost and the number of links. Overwrites `links`, and `chosen` for each side in turn."""
    check_values(link, source_null, target_null)
    n_sources, n_targets = link.shape
    source_structure, target_structure = from_block(source_block), from_block(target_block)
    source = priced(source_structure, source_null, structure_weight, chosen[:n_sources], link)
    target = priced(target_structure, target_null, structure_weight, chosen[n_sources:], link)

    n_links = 0
    if len(links):
        table, stack = fill(source, target, link), np.empty((len(links), 2), np.int32)
        n_links = trace(source, target, link, table, n_sources - 1, n_targets - 1, links, stack)

    # Adding up what was chosen keeps digits that the table, a difference of large sums, may lose.
    scratch = np.empty(len(chosen))
    cost = _tree_cost(source, source_structure.log_weights, structure_weight, links[:n_links, 0], scratch)
    cost += _tree_cost(target, target_structure.log_weights, structure_weight, links[:n_links, 1], scratch)
    for index in range(n_links):
        cost += link[links[index, 0], links[index, 1]]
    return cost, n_links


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
