"""The pruned chart and its costs, against the definitions and the full chart."""

from itertools import combinations
from math import comb

import numpy as np
import pytest

from numforest import Forest, map_forests
from numforest.models.boxes import LOOSE_DOUBT, closed_boxes
from numforest.models.multilingual.chart import chart, cohesion, partners, span_pairs, wide_splits

SEEDS = range(40)


def all_spans(n):
    return np.array(list(combinations(range(n + 1), 2)))


def random_gaps(rng, n):
    return np.array([np.inf, *rng.random(n - 1), np.inf], np.float32)


def random_links(rng):
    n, m = rng.integers(2, 9, 2)
    near_diagonal = abs(np.arange(n)[:, None] / n - np.arange(m) / m) < 0.2
    return rng.random((n, m)) < np.where(near_diagonal, 0.45, 0.03)


def is_closed(linked, source, target):
    sides = [(source[0] <= i < source[1], target[0] <= j < target[1]) for i, j in np.argwhere(linked)]
    return (True, True) in sides and all(one == other for one, other in sides)


def is_tight(has_link, span):
    return has_link[span[0]] and has_link[span[1] - 1]


def full_chart(n):
    spans = sorted(map(tuple, all_spans(n).tolist()), key=lambda span: span[1] - span[0])
    number = {span: k for k, span in enumerate(spans)}
    splits = [(number[a, b], (number[a, k], number[k, b]), 0.0) for a, b in spans for k in range(a + 1, b)]
    leaves = [(k, (), 0.0) for k in range(n)]
    return Forest.from_alternatives(["w"] * n, [("X", *span) for span in spans], leaves + splits)


@pytest.mark.parametrize("n", [2, 3, 7])
def test_a_chart_that_wants_every_span_holds_every_binary_tree(n):
    forest = chart(["w"] * n, random_gaps(np.random.default_rng(n), n), all_spans(n))
    assert forest.tree_count() == comb(2 * n - 2, n - 1) // n


@pytest.mark.parametrize("n", [2, 9, 200])
def test_the_best_tree_splits_at_the_widest_gaps(n):
    rng = np.random.default_rng(n)
    gaps, expected, waiting = random_gaps(rng, n), set(), [(0, n)]
    while waiting:
        expected.add(span := waiting.pop())
        if span[1] - span[0] > 1:
            joint = max(range(span[0] + 1, span[1]), key=gaps.__getitem__)
            waiting += (span[0], joint), (joint, span[1])
    forest = chart(["w"] * n, gaps, rng.permutation(all_spans(n))[:n])
    assert set(map(tuple, forest.best_tree().spans.tolist())) == expected


@pytest.mark.parametrize("seed", SEEDS)
def test_pruning_loses_nothing_against_the_full_chart(seed):
    rng = np.random.default_rng(seed)
    linked = random_links(rng)
    n, m = linked.shape
    gains = rng.random((n + 1, n + 1, m + 1, m + 1))

    def cost(source, target):
        table = [
            [
                -gains[*a, *b] if is_closed(linked, a, b) and is_tight(linked.any(0), b) else np.inf
                for b in target.spans
            ]
            for a in source.spans
        ]
        return map_forests(source, target, np.array(table, np.float32), 0.0).cost

    source = chart(["w"] * n, random_gaps(rng, n), all_spans(n)[::3])
    pruned = chart(["w"] * m, random_gaps(rng, m), partners(source.spans, linked))
    assert cost(source, pruned) == pytest.approx(cost(source, full_chart(m)), abs=1e-5)


@pytest.mark.parametrize("seed", SEEDS)
def test_two_charts_want_the_tight_closed_spans(seed):
    rng = np.random.default_rng(seed)
    linked = random_links(rng)
    n, m = linked.shape
    expected = [
        (tuple(a), tuple(b))
        for a in all_spans(n).tolist()
        for b in all_spans(m).tolist()
        if is_closed(linked, a, b) and is_tight(linked.any(1), a) and is_tight(linked.any(0), b)
    ]
    sources, targets = span_pairs(linked, random_gaps(rng, n), random_gaps(rng, m))
    assert set(map(tuple, sources.tolist())) == {a for a, _ in expected if a[1] - a[0] > 1}
    assert set(map(tuple, targets.tolist())) == {b for _, b in expected}


def test_three_siblings_are_carried_over_as_siblings():
    parse = Forest.from_brackets("(S (NN Fees) (VP (VB rose) (RB then)) (P .))")
    linked = np.zeros((4, 6), bool)
    linked[[0, 0, 1, 2, 3], [3, 4, 1, 0, 5]] = True  # Dann stiegen ja die Gebühren .
    wide = wide_splits(parse, linked)
    assert wide == {(0, 2, 3, 5, 6)}
    forest = chart(["w"] * 6, random_gaps(np.random.default_rng(0), 6), partners(parse.spans, linked), wide)
    splits = [forest.spans[children].tolist() for children, _ in forest.alternatives(forest.root)]
    assert [[0, 2], [2, 3], [3, 5], [5, 6]] in splits


def test_cohesion_follows_its_definition():
    gaps = random_gaps(np.random.default_rng(0), 9)
    for start, end in all_spans(9):
        expected = min(gaps[start], gaps[end]) - gaps[start + 1 : end].max(initial=0)
        assert cohesion(gaps)[start, end] == pytest.approx(expected)


def test_long_charts_grow_with_the_length_not_its_cube():
    rng, n = np.random.default_rng(0), 1000
    gaps = random_gaps(rng, n)
    wanted, _ = span_pairs(np.eye(n, dtype=bool), gaps, gaps)
    forest = chart(["w"] * n, gaps, wanted)
    assert forest.n_nodes < 5 * n and forest.n_edges < 15 * n


@pytest.mark.parametrize("seed", SEEDS)
def test_closed_boxes_follow_their_definition(seed):
    rng = np.random.default_rng(seed)
    linked = random_links(rng)
    probabilities = rng.random(linked.shape, np.float32)
    is_word = [rng.random(n) < 0.8 for n in linked.shape]
    spans = [all_spans(n).astype(np.int32) for n in linked.shape]
    has_link, expected = (linked.any(1), linked.any(0)), []
    for cell, pair in enumerate((a, b) for a in spans[0] for b in spans[1]):
        if is_closed(linked, *pair):
            inside = [np.isin(range(n), range(*span)) for n, span in zip(linked.shape, pair, strict=True)]
            covered = np.concatenate([has_link[k][inside[k]] for k in (0, 1)])
            loose = sum(
                token in (pair[k][0] - 1, pair[k][1])
                for k in (0, 1)
                for token in np.flatnonzero(is_word[k] & ~has_link[k])
            )
            leaving = probabilities[inside[0][:, None] != inside[1]].sum()
            expected.append((cell, leaving + LOOSE_DOUBT * loose * (len(covered) > 2), covered.mean()))
    found = np.column_stack(closed_boxes(linked, probabilities, *is_word, *spans))
    np.testing.assert_allclose(found, np.reshape(expected, (-1, 3)), atol=1e-4)
