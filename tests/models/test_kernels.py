"""The models' compiled routines against their definitions."""

from itertools import combinations, product

import numpy as np
import pytest

from numforest import Forest
from numforest.models.boxes import LEAST_INSIDE, MOST_LEAVING, describe_boxes, describe_cells, span_cosines
from numforest.models.builtin.chart import candidate_items, prune_chart, unfold_chains
from numforest.text.spelling import ALIKE, LONGEST_RUN, SAME, compare_spelling, signatures
from tests.forest.naive import all_trees


def all_spans(n):
    return np.array(list(combinations(range(n + 1), 2)), np.int32)


@pytest.mark.parametrize("seed", range(10))
def test_span_cosines_are_those_of_pooled_vectors(seed):
    rng = np.random.default_rng(seed)
    source, target = (rng.normal(size=(rng.integers(1, 7), 5)).astype(np.float32) for _ in "st")
    source[0] = 0
    spans = all_spans(len(source)), all_spans(len(target))
    found = span_cosines(source @ target.T, source @ source.T, target @ target.T, *spans)
    for (i, (a, b)), (j, (c, d)) in product(*map(enumerate, spans)):
        u, v = source[a:b].mean(0), target[c:d].mean(0)
        expected = u @ v / np.linalg.norm(u) / np.linalg.norm(v) if u.any() else -1
        assert found[i, j] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("seed", range(10))
def test_boxes_are_described_as_by_slicing(seed):
    rng = np.random.default_rng(seed)
    links = (rng.random((5, 6)) ** 8).astype(np.float32)
    spans = all_spans(5), all_spans(6)
    source, target = rng.normal(size=(5, 4)), rng.normal(size=(6, 4))
    grams = [gram.astype(np.float32) for gram in (source @ target.T, source @ source.T, target @ target.T)]
    cosines = span_cosines(*grams, *spans)
    expected = {}
    for cell, ((a, b), (c, d)) in enumerate(product(*spans)):
        box = links[a:b, c:d]
        leaves = np.array([links[i, j] for i, j in np.ndindex(5, 6) if (a <= i < b) != (c <= j < d)])
        if box.sum() >= LEAST_INSIDE and leaves.sum() <= MOST_LEAVING:
            n = b - a + d - c
            coverage = (links.max(1)[a:b].sum() + links.max(0)[c:d].sum()) / n
            inside = [min(box.sum(), 1), (box**2).sum() / box.sum()]
            leaving = [leaves.sum(), np.log(leaves.sum() + 0.01), (leaves**2).sum()]
            shape = [coverage, np.log(n), abs(b - a - d + c) / n, cosines.flat[cell]]
            expected[cell] = [*inside, *leaving, *shape, coverage]
    cells, *columns = describe_boxes(links, *grams, *spans)
    assert cells.tolist() == list(expected)
    np.testing.assert_allclose(np.column_stack(columns), list(expected.values()), atol=1e-4)


def test_cells_are_described_as_by_slicing():
    links, shares = np.random.default_rng(0).random((2, 5, 6), np.float32) ** 4
    cells, features = describe_cells(links, shares)
    across, down = np.log(links.sum(1)[:, None] / links), np.log(links.sum(0) / links)
    expected = np.stack(
        [np.log(links / (1.0001 - links)), across + down, np.minimum(across, down), shares], 2
    )
    assert cells.tolist() == np.flatnonzero(links > 0.02).tolist()
    np.testing.assert_allclose(features, expected[links > 0.02], atol=1e-3)


@pytest.mark.parametrize("seed", range(20))
def test_spelling_matches_its_definition(seed):
    rng = np.random.default_rng(seed)
    source, target = (rng.choice(["ox", "Ox", "oxen", "elk"], rng.integers(1, 8)).tolist() for _ in "st")
    found = compare_spelling(signatures(source), signatures(target))
    source, target = [word.lower() for word in source], [word.lower() for word in target]
    runs = np.zeros((len(source), len(target)))
    for i, j, length in product(range(len(source)), range(len(target)), range(1, 8)):
        if len(source[i : i + length]) == length and source[i : i + length] == target[j : j + length]:
            for k in range(length):
                runs[i + k, j + k] = max(runs[i + k, j + k], length)
    for i, j in np.ndindex(runs.shape):
        u, v = ({f" {word} "[k : k + 2] for k in range(len(word) + 1)} for word in (source[i], target[j]))
        assert found[SAME, i, j] == (source[i] == target[j])
        assert found[ALIKE, i, j] == pytest.approx(len(u & v) / (len(u) * len(v)) ** 0.5)
        assert found[LONGEST_RUN, i, j] == (0 < runs[i, j] == runs[i].max() == runs[:, j].max())


def bracketings(scores):
    """Every set of spans that do not cross, with its score; words and the whole sentence aside."""
    n = len(scores)
    spans = [(a, b) for a, b in combinations(range(n + 1), 2) if 1 < b - a < n]
    chosen = [frozenset()]
    for a, b in spans:
        chosen += [
            tree | {(a, b)} for tree in chosen if not any(a < c < b < d or c < a < d < b for c, d in tree)
        ]
    return {tree: sum(scores[a, b - 1] for a, b in tree) for tree in chosen}


def forest_of(scores, beam):
    n = len(scores)
    spans, item_scores = candidate_items(scores, beam)
    pruned = prune_chart(spans, item_scores, beam)
    heights = np.zeros(len(spans), np.int64)
    heights[:n], heights[pruned[0]] = 2, 1
    return Forest.from_arrays(
        ["w"] * n, ["X"] * heights.sum(), *unfold_chains(spans, item_scores, heights, *pruned)
    )


@pytest.mark.parametrize("seed", range(100))
def test_the_chart_keeps_the_trees_within_its_beam(seed):
    rng = np.random.default_rng(seed)
    n, beam = rng.integers(1, 7), 2.5
    scores = rng.normal(-2, 4, (n, n)).astype(np.float32)
    trees, forest = bracketings(scores), forest_of(scores, beam)

    def proper(spans):
        return frozenset((a, b) for a, b in spans.tolist() if 1 < b - a < n)

    assert proper(forest.best_tree().spans) == max(trees, key=trees.get)
    good = {tree for tree, score in trees.items() if score >= max(trees.values()) - beam}
    assert proper(forest.spans) <= frozenset().union(*good)

    def omits_a_likely_span(tree):
        likely = [(a, b) for a, b in combinations(range(n + 1), 2) if scores[a, b - 1] > 0]
        return any(span not in tree and tree | {span} in trees for span in likely)

    packed = {proper(forest.spans[[node for node, _ in tree]]) for tree in all_trees(forest)}
    assert {tree for tree in good if not omits_a_likely_span(tree)} <= packed
    assert not any(map(omits_a_likely_span, packed))
