"""How likely each node of a forest is, by inside and outside sums."""

from pathlib import Path

import numpy as np

from numforest.compiled import kernel_across
from numforest.forest.checks import Floats, Ints
from numforest.forest.packed import Forest
from numforest.forest.walks import from_block


def node_probabilities(forest: Forest) -> Floats:
    """Return the share of the trees, by weight, that hold each node."""
    probabilities = np.zeros(forest.n_nodes)
    _fill(forest.block, np.empty(forest.n_nodes), np.empty(forest.n_edges), probabilities)
    return probabilities


@kernel_across([Path(__file__).with_name("walks.py")])
def _fill(block: Ints, inside: Floats, edge_inside: Floats, probabilities: Floats) -> None:
    """`inside` and `edge_inside` get the log of the summed weight under each node and each alternative."""
    log_weights, edge_ptr, child_ptr, children, order, _ = from_block(block)
    for node in order:
        best, total = -np.inf, 0.0
        for edge in range(edge_ptr[node], edge_ptr[node + 1]):
            edge_inside[edge] = log_weights[edge]
            for index in range(child_ptr[edge], child_ptr[edge + 1]):
                edge_inside[edge] += inside[children[index]]
            best = max(best, edge_inside[edge])
        for edge in range(edge_ptr[node], edge_ptr[node + 1]):
            total += np.exp(edge_inside[edge] - best)
        inside[node] = best + np.log(total)
    for place in range(len(order) - 1, -1, -1):
        node = order[place]
        if place == len(order) - 1:
            probabilities[node] = 1.0
        for edge in range(edge_ptr[node], edge_ptr[node + 1]):
            share = probabilities[node] * np.exp(edge_inside[edge] - inside[node])
            for index in range(child_ptr[edge], child_ptr[edge + 1]):
                probabilities[children[index]] += share
