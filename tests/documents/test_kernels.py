"""The compiled routines against their definitions."""

from itertools import combinations, pairwise

import numpy as np
import pytest

from numforest.documents.order import heaviest_chain
from numforest.documents.words import Lexicon, Postings, terms_of


def rises(links):
    return all(a[0] < b[0] and a[1] < b[1] for a, b in pairwise(links))


@pytest.mark.parametrize("seed", range(60))
def test_the_heaviest_chain_matches_enumeration(seed):
    rng = np.random.default_rng(seed)
    links = rng.integers(5, size=(rng.integers(8), 2))
    weights = rng.integers(1, 4, size=len(links))
    subsets = (list(some) for size in range(len(links) + 1) for some in combinations(range(len(links)), size))
    best = max(weights[some].sum() for some in subsets if rises(sorted(links[some].tolist())))
    chain = heaviest_chain(links, weights)
    assert rises(links[chain].tolist())
    assert weights[chain].sum() == best


@pytest.mark.parametrize("seed", range(30))
def test_overlaps_and_best_partners_match_sets(seed):
    rng = np.random.default_rng(seed)
    sentences = [sorted(set(map(str, rng.integers(12, size=rng.integers(6))))) for _ in range(10)]
    lexicon, everything, among = Lexicon(sentences), np.arange(10), np.arange(0, 10, 2)
    bags = lexicon.bags(sentences)
    shared = np.array([[lexicon.weigh(sorted({*a} & {*b})).sum() for b in sentences] for a in sentences])
    assert lexicon.shared(bags, everything, bags, among) == pytest.approx(shared[:, among])
    scores = shared / np.sqrt(bags.totals)
    for own, best in zip(scores, Postings(lexicon, bags, among).best(bags, everything, 3), strict=True):
        assert own[best[best >= 0]] == pytest.approx(sorted(own[among][own[among] > 0], reverse=True)[:3])
        assert {*best} <= {*among, -1}


def test_terms_join_the_forms_of_a_word_and_keep_numbers_whole():
    assert terms_of("Returned, returns 1,250.75 in 北京x") == ["retur", "1,250.75", "in", "北", "京", "x"]
