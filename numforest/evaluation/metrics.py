"""Each corpus's official metric, and a few of our own. Shares are in percent."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence, Set
from itertools import combinations, product

import numpy as np
from numpy.typing import ArrayLike

from numforest.datasets.sts import ChunkGroup, ChunkPair
from numforest.evaluation.scores import Figures, Score, harmonic_mean, ratio, tally
from numforest.text.spans import Span

Links = Collection[tuple[int, int]]

_ISTS_PUNCTUATION = frozenset(".,:'`?;\"-")


def word_f1(predicted: Iterable[Links], gold: Iterable[Links]) -> Score:
    """The word F1 of Yao et al. (2013) and Lan et al. (2021): F1 of the mean precision and mean recall.

    One gold set serves both, so against sure links a predicted possible link is an error.
    """
    rows = []
    for system, reference in zip(map(set, predicted), map(set, gold), strict=True):
        shared, exact = len(system & reference), system == reference
        precision = shared / len(system) if system else exact
        recall = shared / len(reference) if reference else exact
        rows.append((precision, recall, exact, 1))

    def combine(precision: np.ndarray, recall: np.ndarray, exact: np.ndarray, pairs: np.ndarray) -> Figures:
        return _f1(precision, pairs, recall, pairs) | {"exact": 100 * ratio(exact, pairs)}

    return tally(rows, 4, combine)


def ists_f1(predicted: Iterable[Links], pairs: Iterable[ChunkPair]) -> Score:
    """SemEval-2016's "F1 Ali". `predicted` holds every token pair of each pair of aligned chunks."""
    rows = [_ists_counts(links, pair, lambda link: 1) for links, pair in zip(predicted, pairs, strict=True)]
    return tally(rows, 4, _f1)


def ists_typed_f1(predicted: Iterable[Sequence[ChunkGroup]], pairs: Iterable[ChunkPair]) -> Score:
    """SemEval-2016's "F1 Typ+Sco": a shared link earns credit by how well its type and score agree."""
    rows = []
    for groups, pair in zip(predicted, pairs, strict=True):
        ours, gold = (
            {link: group for group in side for link in product(group.source, group.target)}
            for side in (groups, pair.groups)
        )
        credits = {link: label_credit(ours[link], gold[link]) for link in ours.keys() & gold.keys()}
        rows.append(_ists_counts(ours, pair, credits.__getitem__))
    return tally(rows, 4, _f1)


def label_credit(first: ChunkGroup, second: ChunkGroup) -> float:
    """The overlap of two groups' tags, such as SPE1_FACT and SPE1, times the closeness of their scores."""
    ours, theirs = set(first.type.split("_")), set(second.type.split("_"))
    return len(ours & theirs) / len(ours | theirs) * (1 - abs(first.score - second.score) / 5)


def _ists_counts(links: Links, pair: ChunkPair, credit: Callable[[tuple[int, int]], float]) -> list[float]:
    system, reference = _fan_out_weights(links, pair), _fan_out_weights(pair.links, pair)
    counts = []
    for weights, other in ((system, reference), (reference, system)):
        earned = sum(weight * credit(link) for link, weight in weights.items() if link in other)
        counts += [earned, sum(weights.values())]
    return counts


def alif(predicted: Iterable[Set[Hashable]], gold: Sequence[Sequence[Set[Hashable]]]) -> Score:
    """ALIF, ALIR and ALIP (Arase and Tsujii 2020) on sets of links, null links included.

    `gold` has each pair's sets by annotator. Counts are pooled over the corpus for every two annotators
    G and G′, and their ratios averaged. A lone annotator is both G and G′.
    """
    rows = []
    for system, layers in zip(predicted, gold, strict=True):
        row: list[int] = []
        for one, other in list(combinations(layers, 2)) or [(layers[0], layers[0])]:
            agreed = one & other
            row += len(system & agreed), len(agreed), len(system & (one | other)), len(system)
        rows.append(row)

    def combine(*sums: np.ndarray) -> Figures:
        recall = 100 * ratio(np.array(sums[0::4]), np.array(sums[1::4])).mean(axis=0)
        precision = 100 * ratio(np.array(sums[2::4]), np.array(sums[3::4])).mean(axis=0)
        return {"ALIF": harmonic_mean(recall, precision), "ALIR": recall, "ALIP": precision}

    return tally(rows, len(rows[0]) if rows else 4, combine)


def psmr(predicted: Iterable[Set[Span]], gold: Iterable[Set[Span]]) -> Score:
    """The mean, over sentences that have gold spans, of the share of them that the chosen tree holds."""
    rows = [
        (len(system & reference) / max(len(reference), 1), bool(reference))
        for system, reference in zip(predicted, gold, strict=True)
    ]
    return tally(rows, 2, lambda found, sentences: {"PSMR": 100 * ratio(found, sentences)})


def bracket_f1(predicted: Iterable[Set[Span]], gold: Iterable[Set[Span]]) -> Score:
    """Unlabelled F1, pooled over the spans of all sentences."""
    rows = [
        (len(system & reference), len(system), len(system & reference), len(reference))
        for system, reference in zip(predicted, gold, strict=True)
    ]
    return tally(rows, 4, _f1)


def are_right(source_spans: ArrayLike, target_spans: ArrayLike, gold: Links) -> np.ndarray:
    """Say of each phrase link, given as a row of both arrays, whether it is right.

    A link is right when it holds a gold word link and no gold word link leaves it.
    """
    source_words, target_words = np.reshape(list(gold), (-1, 2)).T
    in_source, in_target = _inside(source_words, source_spans), _inside(target_words, target_spans)
    return in_source.any(axis=1) & (in_source == in_target).all(axis=1)


def _inside(words: np.ndarray, spans: ArrayLike) -> np.ndarray:
    """Return bool[spans, words]."""
    starts, ends = np.reshape(spans, (-1, 2)).T
    return (starts[:, None] <= words) & (words < ends[:, None])


def right_phrase_links(predicted: Iterable[Collection[tuple[Span, Span]]], gold: Iterable[Links]) -> Score:
    """Right phrase links a pair, and their precision."""
    rows = []
    for phrases, links in zip(predicted, gold, strict=True):
        right = are_right([source for source, _ in phrases], [target for _, target in phrases], links)
        rows.append((right.sum(), len(phrases), 1))

    def combine(right: np.ndarray, links: np.ndarray, pairs: np.ndarray) -> Figures:
        return {"right links a pair": ratio(right, pairs), "precision": 100 * ratio(right, links)}

    return tally(rows, 3, combine)


def pearson(predicted: Sequence[float], gold: Sequence[float]) -> Score:
    """Pearson's correlation; 0 where either side is constant."""
    # Measured from the first value, a constant side has a variance of exactly 0.
    x, y = (np.subtract(values, values[:1]) for values in (predicted, gold))

    def combine(*sums: np.ndarray) -> Figures:
        n, x, y, xx, yy, xy = sums
        return {"Pearson": ratio(n * xy - x * y, np.sqrt(np.abs((n * xx - x * x) * (n * yy - y * y))))}

    return tally(np.column_stack([np.ones(len(x)), x, y, x * x, y * y, x * y]), 6, combine)


def band_means(predicted: Sequence[float], gold: Sequence[float]) -> dict[str, float]:
    """The mean prediction for gold scores in [0, 1), [1, 2), [2, 3), [3, 4) and [4, 5]."""
    bands = np.minimum(np.floor(gold), 4).astype(int)
    return {f"band {b}–{b + 1}": float(np.asarray(predicted)[bands == b].mean()) for b in np.unique(bands)}


def _f1(right: np.ndarray, predicted: np.ndarray, found: np.ndarray, gold: np.ndarray) -> Figures:
    precision, recall = 100 * ratio(right, predicted), 100 * ratio(found, gold)
    return {"F1": harmonic_mean(precision, recall), "precision": precision, "recall": recall}


def _fan_out_weights(links: Links, pair: ChunkPair) -> dict[tuple[int, int], float]:
    """Weigh each link, punctuation aside, by 1 over the larger number of links that its two tokens have."""
    kept = {(i, j) for i, j in links if _ISTS_PUNCTUATION.isdisjoint((pair.source[i], pair.target[j]))}
    from_source, from_target = Counter(i for i, _ in kept), Counter(j for _, j in kept)
    return {(i, j): 1 / max(from_source[i], from_target[j]) for i, j in kept}
