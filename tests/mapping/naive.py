"""Slow twins of the mapping kernels."""

from functools import cache
from itertools import combinations, permutations
from math import fsum

import numpy as np
from scipy.optimize import linear_sum_assignment

from tests.forest.naive import all_trees, children, score


def unit_costs(source, target):
    return np.not_equal.outer(np.array(source.labels, str), np.array(target.labels, str)).astype(float)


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


def best_links(source_paths, target_paths, link, nulls):
    """Try every constrained mapping of two trees. Return the best gain, and its links."""

    def extend(links, rest):
        yield fsum(link[i, j] - nulls[0][i] - nulls[1][j] for i, j in links), links
        for position, i in enumerate(rest):
            for j in target_paths:
                if link[i, j] < np.inf and is_constrained([*links, (i, j)], source_paths, target_paths):
                    yield from extend([*links, (i, j)], rest[position + 1 :])

    return min(extend([], list(source_paths)))


def enumerated_cost(source, target, link, nulls, structure_weight):
    """Try every pair of trees."""

    def cost(source_tree, target_tree):
        paths = ancestors(source, source_tree), ancestors(target, target_tree)
        unlinked = nulls[0][list(paths[0])].sum() + nulls[1][list(paths[1])].sum()
        likelihood = score(source, source_tree) + score(target, target_tree)
        return unlinked - structure_weight * likelihood / 2 + best_links(*paths, link, nulls)[0]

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


def post_processed(mapping, link, nulls, leftovers):
    """The papers' procedure, step by step."""
    forests, nodes = (mapping.source, mapping.target), (mapping.source_nodes, mapping.target_nodes)
    edges = mapping.source_edges, mapping.target_edges
    paths = [ancestors(forests[s], zip(nodes[s].tolist(), edges[s], strict=True)) for s in (0, 1)]
    links = [tuple(pair) for pair in mapping.links.tolist()]

    def is_free(side, node):
        return all(pair[side] != node for pair in links)

    def subtree(side, top):
        return {node: path for node, path in paths[side].items() if top in path}

    def post_order(side):
        return sorted(paths[side], key=lambda node: (forests[side].spans[node, 1], -len(paths[side][node])))

    unlinked = [(side, node) for side in (0, 1) for node in nodes[side].tolist() if is_free(side, node)]
    for side, node in sorted(unlinked, key=lambda item: -np.diff(forests[item[0]].spans[item[1]])[0]):
        options = []
        for partner in post_order(1 - side):
            pair = [subtree(side, node), subtree(1 - side, partner)]
            gain, found = best_links(*pair[:: -1 if side else 1], link, nulls)
            options.append((gain + nulls[1 - side][list(pair[1])].sum(), found))
        cheapest = min(0, *(cost for cost, _ in options))
        for cost, found in options:
            if cost == cheapest and all(is_free(0, i) and is_free(1, j) for i, j in found):
                links += found
    if leftovers:
        for cost, i, j in sorted((link[i, j], i, j) for i in paths[0] for j in paths[1]):
            if cost < min(nulls[0][i], nulls[1][j]) and is_free(0, i) and is_free(1, j):
                links.append((i, j))
    return links[len(mapping.links) :]
