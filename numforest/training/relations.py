"""Fitting the two regressions that turn the judge's readings into a relation.

    python -m numforest.training.relations DATA

rewrites `changes/relations.json` from the training and development parts of the corpora in the folder DATA.
"""

import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from numforest.changes.relations import FORMAT, WEIGHTS_FILE, Weights, equal_but_for_form, relation_features
from numforest.datasets.meaning import edited_corpus, paws_corpus, refuted_corpus
from numforest.datasets.word_corpora import word_corpus
from numforest.files import write_versioned
from numforest.models.judge import ENTAILS, load_judge
from numforest.text.tokens import token_texts
from numforest.threads import usable_cores

N_PAWS, N_EDITED = 4000, 3000
# What a pair counts for beside one of PAWS, so that the largest corpus does not rule. Chosen on dev data.
REFUTED_WEIGHT, EDITED_WEIGHT, LOOSE_WEIGHT = 1 / 4, 1 / 2, 4 / 3


class Example(NamedTuple):
    """A label is None where the corpus does not give it."""

    source: str
    target: str
    same: bool | None
    contradicts: bool | None
    weight: float = 1.0


def examples(data: Path) -> Iterator[Example]:
    for pair in paws_corpus(data, "dev")[:N_PAWS]:
        is_same = pair.label == "1"
        yield Example(pair.source, pair.target, is_same, False if is_same else None)
    for pair in refuted_corpus(data, "train"):
        yield Example(pair.source, pair.target, False, True, REFUTED_WEIGHT)
    for pair in edited_corpus(data)[:N_EDITED]:
        known_to_differ = None if pair.label == "entailment" else False
        yield Example(pair.source, pair.target, known_to_differ, pair.label == "contradiction", EDITED_WEIGHT)
    # Two translations of one sentence do not contradict, though one often says more than the other.
    for loose in word_corpus(data, "mtref", "train"):
        yield Example(" ".join(loose.source), " ".join(loose.target), None, False, LOOSE_WEIGHT)


def fit_relations(data: Path) -> Weights:
    tokenised = [
        (example, token_texts(example.source), token_texts(example.target)) for example in examples(data)
    ]
    unequal = [item for item in tokenised if not equal_but_for_form(*item[1:])]
    texts = [(example.source, example.target) for example, _, _ in unequal]
    both_ways = [reading for pair in texts for reading in (pair, (pair[1], pair[0]))]
    with ThreadPoolExecutor(usable_cores()) as pool:
        all_readings = load_judge().read(both_ways, pool.map).reshape(len(unequal), 2, -1)
    features, kept = [], []
    for (example, source, target), readings in zip(unequal, all_readings, strict=True):
        # Where a corpus denies a contradiction and no more, a pair that follows both ways is the same.
        if example.same is None and example.contradicts is False:
            example = example._replace(same=bool(readings[:, ENTAILS].min() > 0.5))
        features.append(relation_features(source, target, readings))
        kept.append(example)
    weights = [example.weight for example in kept]
    return Weights(
        same=_regression(features, [example.same for example in kept], weights),
        contradicts=_regression(features, [example.contradicts for example in kept], weights),
    )


def _regression(
    features: list[dict[str, float]], labels: list[bool | None], weights: list[float]
) -> dict[str, float]:
    known = [k for k, label in enumerate(labels) if label is not None]
    values = np.array([list(features[k].values()) for k in known])
    model = LogisticRegression(fit_intercept=False, solver="newton-cholesky")
    model.fit(values, [labels[k] for k in known], [weights[k] for k in known])
    return dict(zip(features[0], model.coef_[0].round(4).tolist(), strict=True))


if __name__ == "__main__":
    write_versioned(WEIGHTS_FILE, fit_relations(Path(sys.argv[1])), FORMAT)
