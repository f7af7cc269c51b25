"""Slow twins of the mapping kernels."""

from functools import cache
from itertools import combinations, permutations

import numpy as np
from scipy.optimize import linear_sum_assignment

from tests.forest.naive import all_trees, children, score


def ancestors(forest, tree):
    """Map each node of a tree to its path from the root, itself included."""
    paths = {forest.root: (forest.root,)}
    for node, edge in tree:
        paths.update({child: (*paths[node], child) for child in children(forest, edge)})
    return paths


def is_constrained(links, source_paths, target_paths):
    """Zhang's definition, word for word. Only the last link is new."""

    def relation(paths, first, second, third):
        lowest_common = [node for node in paths[first] if node in paths[second]][-1]
        return lowest_common in paths[third][:-1]

    def agree(*three):
        sources, targets = zip(*three, strict=True)
        return relation(source_paths, *sources) == relation(target_paths, *targets)

    *old, new = links
    return all(
        i != new[0] and j != new[1] and agree(new, new, (i, j)) and agree((i, j), (i, j), new) for i, j in old
    ) and all(agree(*three) for pair in combinations(old, 2) for three in permutations([*pair, new]))


def enumerated_cost(source, target, link, nulls, structure_weight):
    """Try every pair of trees and every constrained mapping."""

    def best_gain(links, rest, source_paths, target_paths):
        if not rest:
            return 0.0
        i, best = rest[0], best_gain(links, rest[1:], source_paths, target_paths)
        for j in target_paths:
            if link[i, j] < np.inf and is_constrained([*links, (i, j)], source_paths, target_paths):
                later = best_gain([*links, (i, j)], rest[1:], source_paths, target_paths)
                best = min(best, link[i, j] - nulls[0][i] - nulls[1][j] + later)
        return best

    def cost(source_tree, target_tree):
        paths = ancestors(source, source_tree), ancestors(target, target_tree)
        unlinked = nulls[0][list(paths[0])].sum() + nulls[1][list(paths[1])].sum()
        likelihood = score(source, source_tree) + score(target, target_tree)
        return unlinked - structure_weight * likelihood / 2 + best_gain([], list(paths[0]), *paths)

    return min(cost(one, other) for one in all_trees(source) for other in all_trees(target))


def recurrence(source, target, link, nulls, structure_weight):
    """Return the function of two nodes that gives their subtrees' cost, from the recurrence on costs."""
    forests = source, target

    @cache
    def ways(side, node):
        """Each alternative's children, and its cost with nothing linked."""
        return [
            (below, -structure_weight * weight / 2 + sum(alone(side, child) for child in below))
            for below, weight in forests[side].alternatives(node)
        ]

    def alone(side, node):
        return nulls[side][node] + min(cost for _, cost in ways(side, node))

    def rests(side, node):
        return [(k, cost - alone(side, k)) for below, cost in ways(side, node) for k in below]

    def matched(sources, targets):
        gains = [[trees(i, j) - alone(0, i) - alone(1, j) for j in targets] for i in sources]
        gains = np.minimum(np.reshape(gains, (len(sources), len(targets))), 0)
        return gains[linear_sum_assignment(gains)].sum()

    @cache
    def under(i, j):
        return min(
            [one + other + matched(e, f) for e, one in ways(0, i) for f, other in ways(1, j)]
            + [rest + nulls[0][k] + under(k, j) for k, rest in rests(0, i)]
            + [rest + nulls[1][k] + under(i, k) for k, rest in rests(1, j)]
        )

    @cache
    def trees(i, j):
        return min(
            [under(i, j) + min(link[i, j], nulls[0][i] + nulls[1][j])]
            + [rest + nulls[0][i] + trees(k, j) for k, rest in rests(0, i)]
            + [rest + nulls[1][j] + trees(i, k) for k, rest in rests(1, j)]
        )

    return trees


def rescored(mapping, link, nulls, structure_weight):
    """Check that a result is two trees and a constrained mapping, and return what it costs."""
    paths, likelihood = [], 0.0
    for forest, nodes, edges in (
        (mapping.source, mapping.source_nodes, mapping.source_edges),
        (mapping.target, mapping.target_nodes, mapping.target_edges),
    ):
        tree, expected = list(zip(nodes.tolist(), edges.tolist(), strict=True)), [forest.root]
        for node, edge in tree:
            assert node == expected.pop() and forest.edge_ptr[node] <= edge < forest.edge_ptr[node + 1]
            expected += children(forest, edge)[::-1]
        assert not expected
        paths.append(ancestors(forest, tree))
        likelihood += score(forest, tree)
    links = [tuple(pair) for pair in mapping.links.tolist()]
    assert all(is_constrained(links[: count + 1], *paths) for count in range(min(len(links), 14)))
    for side, unlinked in enumerate((mapping.source_nulls, mapping.target_nulls)):
        assert sorted([*mapping.links[:, side], *unlinked]) == sorted(paths[side])
    unlinked = nulls[0][mapping.source_nulls].sum() + nulls[1][mapping.target_nulls].sum()
    return sum(link[pair] for pair in links) + unlinked - structure_weight * likelihood / 2
