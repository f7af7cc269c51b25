"""Fitting the few numbers that sit on top of the network, on pairs that it was not trained on."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from numforest.alignment import Aligner, ScoredPair
from numforest.evaluation.metrics import are_right, word_f1
from numforest.models.builtin.model import BuiltinModel
from numforest.models.builtin.scoring import Scorer
from numforest.models.builtin.store import Config
from numforest.models.interface import coverage
from numforest.training.examples import Pair

# With fewer pairs than this, the numbers in force are a better guess than a fit.
LEAST_PAIRS = 30
THRESHOLDS = (0.3, 0.4, 0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8)
WEIGHT_POWERS, LOWER_SHARES = (1.0, 1.25, 1.5, 1.75, 2.0), (0.5, 0.65, 0.8)
N_KNOTS = 8


def calibrate(folder: Path, pairs: Sequence[Pair], encoder_folder: str | None = None) -> None:
    """Rewrite the word threshold, the two scorers and the similarity curve of the model in `folder`."""
    if len(linked := [pair for pair in pairs if pair.links]) >= LEAST_PAIRS:
        _fit_links(Aligner(folder, encoder=encoder_folder), linked).save(folder)
    if len(scored := [pair for pair in pairs if pair.similarity is not None]) >= LEAST_PAIRS:
        replace(Config.load(folder), weight_power=1.0).save(folder)
        _fit_similarity(Aligner(folder, encoder=encoder_folder), scored, Config.load(folder)).save(folder)


def _fit_similarity(aligner: Aligner, pairs: Sequence[Pair], config: Config) -> Config:
    alignments = list(aligner.align_many(pair[:2] for pair in pairs))
    scores, fits = np.array([pair.similarity for pair in pairs]), []
    for power, share in product(WEIGHT_POWERS, LOWER_SHARES):
        sides = np.array(
            [
                coverage(side.credits, np.power(side.weights, power))
                for alignment in alignments
                for side in (alignment.source, alignment.target)
            ]
        )
        coverages = np.sort(sides.reshape(-1, 2)) @ [share, 1 - share]
        curve = similarity_curve(coverages, scores)
        error = np.square(np.interp(coverages, curve[0], curve[1]) - scores).sum()
        fits.append((error, replace(config, weight_power=power, lower_share=share, similarity_curve=curve)))
    return min(fits, key=lambda fit: fit[0])[1]


def _fit_links(aligner: Aligner, pairs: Sequence[Pair]) -> Config:
    model = aligner.model
    assert isinstance(model, BuiltinModel)
    phrases, right, words, sure = [], [], [], []
    sentences = aligner.prepare(side for pair in pairs for side in (pair.source, pair.target))
    prepared = list(zip(sentences[::2], sentences[1::2], strict=True))
    for pair, (source, target) in zip(pairs, prepared, strict=True):
        evidence = model.scorer.evidence(source, target)
        rows, columns = np.divmod(evidence.phrase_cells, target.forest.n_nodes)
        phrases += evidence.phrase_features.tolist()
        right += are_right(source.forest.spans[rows], target.forest.spans[columns], pair.links or ()).tolist()
        if pair.sure is not None:
            words += evidence.word_features.tolist()
            sure += [divmod(cell, len(pair.target)) in pair.sure for cell in evidence.word_cells.tolist()]
    config = replace(
        model.config,
        word_weights=_logistic_weights(words, sure) or model.config.word_weights,
        phrase_weights=_logistic_weights(phrases, right) or model.config.phrase_weights,
    )

    def f1_at(threshold: float) -> float:
        """Phrase links add word links of their own, so the threshold is judged by whole alignments."""
        scorer = Scorer(replace(config, word_threshold=threshold), model.runtime.link)
        scored = (ScoredPair(*sides, scorer.score(*sides), ("", ""), model) for sides in prepared)
        found = [aligner.decide(pair).word_links for pair in scored]
        return word_f1(found, [pair.links or frozenset() for pair in pairs]).value

    return replace(config, word_threshold=max(THRESHOLDS, key=f1_at))


def _logistic_weights(features: list[list[float]], labels: list[bool]) -> list[float] | None:
    if len(set(labels)) < 2:
        return None
    scorer = LogisticRegression(max_iter=1000).fit(features, labels)
    return [round(float(weight), 4) for weight in (*scorer.coef_[0], *scorer.intercept_)]


def similarity_curve(coverages: np.ndarray, scores: np.ndarray) -> list[list[float]]:
    """Return a rising curve from (0, 0) to (1, 1) through the mean score at each level of coverage."""
    levels = np.array_split(np.argsort(coverages), N_KNOTS)
    knots = np.array(
        [(0, 0), *((coverages[k].mean(), scores[k].mean()) for k in levels if coverages[k].any()), (1, 1)]
    )
    return np.maximum.accumulate(knots).T.round(4).tolist()
