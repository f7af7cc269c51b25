"""Each metric on cases small enough to work out by hand."""

import numpy as np
import pytest
from scipy import stats

from numforest.datasets.sts import ChunkGroup, ChunkPair
from numforest.evaluation import metrics
from numforest.evaluation.metrics import ists_typed_f1


def test_word_f1_is_the_f1_of_mean_precision_and_mean_recall():
    predicted = [[(0, 0)], [(0, 0), (1, 1), (2, 2), (3, 3)]]
    gold = [[(0, 0), (1, 1)], [(0, 0)]]
    # Precision (1 + 1/4) / 2, recall (1/2 + 1) / 2. Pooled counts would give 50, the mean F1 53.3.
    expected = {"F1": 100 * 15 / 22, "precision": 62.5, "recall": 75, "exact": 0}
    assert metrics.word_f1(predicted, gold).figures == pytest.approx(expected)


@pytest.mark.parametrize(
    ("predicted", "gold", "expected"), [([], [], 100), ([], [(0, 0)], 0), ([(0, 0)], [], 0)]
)
def test_word_f1_of_empty_sets(predicted, gold, expected):
    assert set(metrics.word_f1([predicted], [gold]).figures.values()) == {expected}


def test_predictions_of_another_length_are_refused():
    with pytest.raises(ValueError, match="longer"):
        metrics.word_f1([[]], [[], []])


def test_ists_f1_weighs_by_fan_out_and_drops_punctuation():
    groups = [ChunkGroup((0, 1), (0,), "EQUI", 5), ChunkGroup((2, 3), (1, 2), "EQUI", 5)]
    pair = ChunkPair("1", ["a", "fox", "ran", "."], ["foxes", "fled", "!"], [], [], groups)
    # Gold without ".": four links of weight 1/2. The system's 1-0 and 2-1 weigh 1 and 1/2, its wrong 0-1 1/2.
    score = metrics.ists_f1([[(1, 0), (2, 1), (0, 1), (3, 2)]], [pair])
    assert score.figures == pytest.approx({"F1": 60, "precision": 75, "recall": 50})


def test_alif_averages_over_annotator_pairs():
    layers = [set("abc"), set("abd"), set("ae")]
    # ALIR: 1/2, 1/1, 1/1. ALIP: 2/3 for {a, b, c, d}, 1/3 for {a, b, d, e}, 2/3 for {a, b, c, e}.
    figures = metrics.alif([set("acz")], [layers]).figures
    assert figures == pytest.approx({"ALIF": 200 / 3, "ALIR": 250 / 3, "ALIP": 500 / 9})


def test_alif_pools_counts_and_takes_a_lone_annotator_twice():
    figures = metrics.alif([set("a"), set("ax")], [[set("a")], [set("abc")]]).figures
    assert (figures["ALIR"], figures["ALIP"]) == pytest.approx((50, 200 / 3))


def test_psmr_is_a_mean_over_sentences_and_bracket_f1_is_pooled():
    predicted = [{(0, 2), (2, 5)}, {(0, 2)}, set()]
    gold = [{(0, 2)}, {(0, 2), (1, 3), (3, 5), (5, 7)}, set()]
    assert metrics.psmr(predicted, gold).value == 62.5
    expected = {"F1": 50, "precision": 200 / 3, "recall": 40}
    assert metrics.bracket_f1(predicted, gold).figures == pytest.approx(expected)


def test_a_right_phrase_link_holds_a_gold_link_and_none_leaves_it():
    right, leaking, leaking_back, hollow = (
        ((0, 2), (0, 2)),
        ((0, 2), (0, 1)),
        ((0, 1), (0, 2)),
        ((2, 4), (2, 4)),
    )
    score = metrics.right_phrase_links([[right, leaking, leaking_back, hollow], []], [[(0, 0), (1, 1)], []])
    assert score.figures == {"right links a pair": 0.5, "precision": 25}


def test_pearson_agrees_with_scipy_and_is_zero_for_a_constant():
    x, y = np.random.default_rng(0).random((2, 50)).tolist()
    assert metrics.pearson(x, y).value == pytest.approx(stats.pearsonr(x, y).statistic)
    assert metrics.pearson([0.3] * 50, y).value == 0


def test_the_top_band_includes_five():
    means = metrics.band_means([0.1, 0.3, 0.5, 0.8, 1.0], [0, 0.9, 1, 4, 5])
    assert means == pytest.approx({"band 0–1": 0.2, "band 1–2": 0.5, "band 4–5": 0.9})


def share_right(hits):
    return metrics.word_f1([[(0, 0)] if hit else [] for hit in hits], [[(0, 0)]] * len(hits))


def test_the_interval_agrees_with_the_normal_approximation():
    half_width = 100 * 1.96 * (0.7 * 0.3 / 400) ** 0.5
    score = share_right([True] * 280 + [False] * 120)
    assert score.interval() == pytest.approx((70 - half_width, 70 + half_width), abs=0.6)


def test_the_paired_test_sees_a_small_steady_gain_but_not_noise():
    base = share_right([True] * 200 + [False] * 200)
    steady = share_right([True] * 212 + [False] * 188)
    noisy = share_right([False] * 188 + [True] * 212)
    assert steady.p_value(base) == base.p_value(steady) < 0.01
    assert noisy.p_value(base) > 0.3
    assert base.p_value(base) == 1


def test_typed_chunk_links_earn_credit_by_their_tags_and_scores():
    gold = [ChunkGroup((0,), (0,), "SPE1_FACT", 4), ChunkGroup((1,), (1,), "EQUI", 5)]
    pair = ChunkPair("1", ["a", "b"], ["a", "b"], [], [], gold)
    ours = [ChunkGroup((0,), (0,), "SPE1", 3), ChunkGroup((1,), (1,), "EQUI", 5)]
    assert ists_typed_f1([gold], [pair]).value == 100
    assert ists_typed_f1([ours], [pair]).value == pytest.approx(100 * (0.5 * 0.8 + 1) / 2)
