"""Unit costs on labels: for one pair, and for all pairs."""

import numpy as np
import pytest

from numforest import Forest, InputError, map_forests, pairwise_distances
from numforest.mapping import pairwise
from tests.forest.naive import chain, random_forest
from tests.mapping.naive import recurrence, unit_costs

EMPTY = Forest.flat([])


def slow_distance(source, target):
    if not (source.n_nodes and target.n_nodes):
        return map_forests(source, target, np.zeros((source.n_nodes, target.n_nodes)), 1).cost
    nulls = np.ones(source.n_nodes), np.ones(target.n_nodes)
    return recurrence(source, target, unit_costs(source, target), nulls, 0)(source.root, target.root)


@pytest.fixture(scope="module")
def forests():
    rng = np.random.default_rng(0)
    made = [random_forest(rng, n, max_arity=2 + n % 7, max_alternatives=1 + n % 2) for n in range(1, 11)]
    return [EMPTY, *made[:5], EMPTY, chain(1), Forest.flat("a b c".split() * 12, "A"), *made[5:], EMPTY]


@pytest.fixture(scope="module")
def expected(forests):
    return np.array([[slow_distance(source, target) for target in forests] for source in forests])


def test_without_costs_the_labels_decide(forests, expected):
    for (row, column), distance in np.ndenumerate(expected):
        source, target = forests[row], forests[column]
        found, given = map_forests(source, target), map_forests(source, target, unit_costs(source, target), 1)
        assert (found.cost, found.links.tolist()) == (distance, given.links.tolist())
        assert found.source_edges.tolist() == given.source_edges.tolist()


def test_labels_go_with_any_null_cost_and_structure_weight(forests):
    for source, target in zip(forests, reversed(forests), strict=True):
        given = map_forests(source, target, unit_costs(source, target), 0.7, 0.3)
        assert map_forests(source, target, null_cost=0.7, structure_weight=0.3).cost == given.cost


@pytest.mark.parametrize("grove_nodes", [1, 40, 512])
@pytest.mark.parametrize("threads", [1, 3])
def test_all_pairs_equal_each_pair(forests, expected, grove_nodes, threads, monkeypatch):
    monkeypatch.setattr(pairwise, "GROVE_NODES", grove_nodes)
    assert np.array_equal(pairwise_distances(iter(forests), threads=threads), expected)
    assert np.array_equal(pairwise_distances(forests[:4], forests, threads=threads), expected[:4])
    assert np.array_equal(pairwise_distances(forests, forests[9:], threads=threads), expected[:, 9:])


def test_no_trees_give_an_empty_matrix():
    assert pairwise_distances([]).shape == (0, 0)
    assert pairwise_distances([], [chain(2)]).shape == (0, 1)


@pytest.mark.parametrize(
    ("arguments", "keywords", "message"),
    [
        ([chain(2), chain(2)], {}, "not one Forest"),
        ([[chain(2), "(S w)"]], {}, "item 1 is a str"),
        ([[chain(2)]], {"threads": 0}, "threads must be 1 or more"),
    ],
)
def test_bad_arguments_are_named(arguments, keywords, message):
    with pytest.raises(InputError, match=message):
        pairwise_distances(*arguments, **keywords)
