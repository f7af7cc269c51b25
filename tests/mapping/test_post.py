import numpy as np
import pytest

from numforest import Forest, map_forests
from numforest.mapping import post_process
from tests.forest.naive import random_forest
from tests.mapping import naive


def test_equals_the_procedure_step_by_step():
    n_added = [0, 0]
    for seed in range(300):
        rng = np.random.default_rng(seed)
        source, target = (random_forest(rng, int(rng.integers(3, 6)), 3) for _ in range(2))
        shape, leftovers = (source.n_nodes, target.n_nodes), seed % 2
        link = np.where(rng.random(shape) < 0.3, -rng.random(shape), np.inf)
        nulls = tuple(rng.random(size) * rng.choice([0, 0.4]) for size in shape)
        mapping = map_forests(source, target, link, nulls, 0.1)
        added = post_process(mapping, link, nulls, bool(leftovers))
        assert sorted(map(tuple, added.tolist())) == sorted(
            naive.post_processed(mapping, link, nulls, leftovers)
        )
        n_added[leftovers] += len(added)
    assert min(n_added) > 30


@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_a_moved_phrase_is_linked_whole(dtype):
    source = Forest.from_brackets("(S (A a b c d (M (N x y))) (B e f g h))")
    target = Forest.from_brackets("(S (A a b c d) (B e f g h (M (N x y))))")
    link = (3 * naive.unit_costs(source, target)).astype(dtype)
    added = post_process(map_forests(source, target, link, 1.0), link, 1.0)
    assert [source.labels[i] + target.labels[j] for i, j in added] == ["MM", "NN", "xx", "yy"]


def test_deep_trees_with_free_nulls_do_not_take_cubic_time():
    """Every ancestor of the best partner ties with it, and must not be traced again."""
    n_words = 1000
    tree = Forest.from_brackets("(X w " * (n_words - 1) + "w" + ")" * (n_words - 1))
    leaves = np.flatnonzero(np.diff(tree.spans)[:, 0] == 1)
    link = np.full((tree.n_nodes, tree.n_nodes), np.inf, np.float32)
    link[leaves, np.random.default_rng(0).permutation(leaves)] = -1
    mapping = map_forests(tree, tree, link, 0.0)
    assert len(mapping.links) + len(post_process(mapping, link, 0.0)) == n_words


@pytest.mark.parametrize("sizes", [(0, 0), (0, 2), (2, 0)])
def test_an_empty_side_adds_nothing(sizes):
    source, target = (Forest.flat(["w"] * size) for size in sizes)
    link = np.zeros((source.n_nodes, target.n_nodes))
    assert post_process(map_forests(source, target, link, 1.0), link, 1.0, True).shape == (0, 2)
