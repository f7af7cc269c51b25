"""Best trees, counts, pruning and packing, against enumeration."""

import math

import numpy as np
import pytest

from benchmarks.kernel import chart
from numforest import Forest, InputError
from tests.forest import naive


@pytest.fixture(params=range(40))
def forest(request):
    rng = np.random.default_rng(request.param)
    return naive.random_forest(rng, int(rng.integers(1, 6)), max_alternatives=3)


def test_count_and_best_tree(forest):
    shapes = naive.scored_shapes(forest)
    [best] = naive.scored_shapes(forest.best_tree())
    assert forest.tree_count() == len(shapes)
    assert best in shapes and best[0] == shapes[-1][0]
    assert [forest.labels[node] for node in forest.preorder()] == [label for label, _, _ in best[1]]


def within(forest, beam):
    """The alternatives of the trees within `beam` of the best."""
    trees = list(naive.all_trees(forest))
    best = max(naive.score(forest, tree) for tree in trees)
    return {edge for tree in trees if naive.score(forest, tree) >= best - beam for _, edge in tree}


@pytest.mark.parametrize("beam", [0, 1, 3, math.inf])
def test_prune_keeps_the_alternatives_of_trees_within_the_beam(forest, beam):
    kept, pruned = within(forest, beam), forest.prune(beam)
    scores = [naive.score(forest, tree) for tree in naive.all_trees(forest) if {e for _, e in tree} <= kept]
    assert pruned.n_edges == len(kept)
    assert [score for score, _ in naive.scored_shapes(pruned)] == sorted(scores)


def test_prune_to_takes_the_widest_beam_that_fits(forest):
    sizes = [len(within(forest, beam)) for beam in range(30)]
    for limit in range(forest.n_edges + 1):
        fitting = [size for size in sizes if size <= limit]
        assert forest.prune_to(limit).n_edges == max(fitting, default=forest.best_tree().n_edges)


def test_a_bad_beam_is_refused():
    with pytest.raises(InputError, match="beam"):
        Forest.flat(["w"]).prune(math.nan)


def test_all_bracketings_of_40_words_are_counted_exactly():
    assert chart(40, np.random.default_rng(0)).tree_count() == math.comb(78, 39) // 40


@pytest.mark.parametrize("k", [1, 3, 10, 42])
def test_packing_recovers_scores_that_add_up(k):
    full = chart(6, np.random.default_rng(k))
    listed = sorted(naive.all_trees(full), key=lambda tree: -naive.score(full, tree))[:k]
    scores = [naive.score(full, tree) for tree in listed]
    trees = [full.select(np.array([edge for _, edge in tree])) for tree in listed]
    packed = Forest.pack(trees[::-1], scores[::-1])
    truth = {str(shape): score - scores[0] for score, shape in naive.scored_shapes(full)}
    found = {str(shape): score for score, shape in naive.scored_shapes(packed)}
    assert found == pytest.approx({shape: truth[shape] for shape in found})
    assert {str(naive.scored_shapes(tree)[0][1]) for tree in trees} <= found.keys()


def test_packing_by_rank_keeps_the_first_tree_best_and_makes_no_cycle():
    texts = ["(S (S (A (B a)) (C b)))", "(S (B (A a)) (C b))", "(S (B (A a)) (C b))"]
    packed = Forest.pack(map(Forest.from_brackets, texts))
    assert packed.to_brackets() == texts[0]
    assert [score for score, _ in naive.scored_shapes(packed)] == [-math.log(2), 0]


def test_different_roots_are_packed_under_a_common_one():
    packed = Forest.pack(map(Forest.from_brackets, ["(NP a b)", "(S a b)"]), [-9, -2])
    assert (packed.to_brackets(), packed.tree_count(), packed.n_nodes) == ("(ROOT (S (a a) (b b)))", 2, 5)


@pytest.mark.parametrize(
    ("texts", "scores", "message"),
    [
        ([], None, "at least one tree"),
        (["(S a b)", "(S a c)"], None, "tree 2 .* other words"),
        (["(S a b)"], [0, 1], "a finite score for each"),
        (["(S a b)"], [math.nan], "a finite score for each"),
    ],
)
def test_bad_lists_are_refused(texts, scores, message):
    with pytest.raises(InputError, match=message):
        Forest.pack(map(Forest.from_brackets, texts), scores)
