"""Interpretable STS in full: each pair of aligned chunks also gets a type, such as EQUI or SPE1, and a score.

The task's labels are finer than our relations, so a logistic regression learns them from its training pairs.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np

from numforest.alignment import Alignment
from numforest.changes.flags import find_differences
from numforest.changes.words import fold, is_content
from numforest.datasets.sts import ISTS_SETS, ChunkGroup, ChunkPair, ists_corpus
from numforest.evaluation.metrics import ists_typed_f1, label_credit
from numforest.evaluation.report import Row
from numforest.evaluation.similarity_tasks import align_chunked, chunk_pairs
from numforest.evaluation.task import Run
from numforest.models.judge import ENTAILS


def typed_rows(run: Run) -> Iterator[Row]:
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    for name in ISTS_SETS:
        training = ists_corpus(run.data, name, "train")
        gold = [pair.groups for pair in training]
        values = _features(run, align_chunked(run, training, f"iSTS {name} train"), gold)
        labels = [ChunkGroup((), (), group.type, group.score) for groups in gold for group in groups]
        kinds = list(dict.fromkeys(labels))
        regression = make_pipeline(StandardScaler(), LogisticRegression(C=0.1, max_iter=1000))
        regression.fit(values, [kinds.index(label) for label in labels])

        pairs = ists_corpus(run.data, name, run.split)
        alignments = align_chunked(run, pairs, f"iSTS {name}")
        found = list(map(_chunk_groups, alignments, pairs))
        # Each group gets the label that earns most on average over the labels that it may have.
        credits = np.array([[label_credit(first, second) for first in kinds] for second in kinds])
        best = iter((regression.predict_proba(_features(run, alignments, found)) @ credits).argmax(axis=1))
        typed = [
            [replace(kinds[next(best)], source=group.source, target=group.target) for group in groups]
            for groups in found
        ]
        judging = run.aligner.with_settings(meaning=True)
        yield run.row(
            "Chunk types and scores", f"iSTS {name} {run.split}", ists_typed_f1(typed, pairs), judging
        )


def _chunk_groups(alignment: Alignment, pair: ChunkPair) -> list[ChunkGroup]:
    """Join the aligned chunks that share a partner."""
    groups: list[tuple[set[int], set[int]]] = []
    for source, target in chunk_pairs(alignment, pair):
        sources, targets = set(source.indices), set(target.indices)
        for met in [group for group in groups if group[0] & sources or group[1] & targets]:
            groups.remove(met)
            sources, targets = sources | met[0], targets | met[1]
        groups.append((sources, targets))
    return [ChunkGroup(tuple(sorted(sources)), tuple(sorted(targets)), "", 0) for sources, targets in groups]


def _features(
    run: Run, alignments: Sequence[Alignment], groups: Sequence[Sequence[ChunkGroup]]
) -> np.ndarray:
    """Describe each group by its words, and by the judge's readings of it alone and put into the source."""
    rows = []
    readings: list[tuple[str, str] | None] = []  # None where the chunks are equal
    for alignment, pair_groups in zip(alignments, groups, strict=True):
        source, target = alignment.source.tokens, alignment.target.tokens
        for group in pair_groups:
            rows.append(_word_features(alignment, group))
            before, after = (
                " ".join(source[k] for k in group.source),
                " ".join(target[k] for k in group.target),
            )
            words = [
                after if k == group.source[0] else word
                for k, word in enumerate(source)
                if k not in group.source[1:]
            ]
            for first, second in ((before, after), (" ".join(source), " ".join(words))):
                is_equal = before.lower() == after.lower()
                readings += [None, None] if is_equal else [(first, second), (second, first)]
    asked = list(dict.fromkeys(filter(None, readings)))
    with ThreadPoolExecutor(run.aligner.threads) as pool:
        answers = dict(zip(asked, run.aligner.judge.read(asked, pool.map), strict=True))
    chances = np.array([answers[reading] if reading else np.eye(3)[ENTAILS] for reading in readings])
    chances = chances.reshape(len(rows), -1)
    return np.hstack([rows, chances, np.log(chances + 1e-3)])


def _word_features(alignment: Alignment, group: ChunkGroup) -> list[float]:
    sides = (alignment.source, group.source), (alignment.target, group.target)
    words = [{fold(side.tokens[k]) for k in places} for side, places in sides]
    content = [{word[:5] for word in side if is_content(word)} for side in words]
    features: list[Any] = [words[0] == words[1], content[0] == content[1], alignment.similarity]
    for own, (side, places) in enumerate(sides):
        credits, weights = side.credits[list(places)], np.take(side.weights, places) + 1e-6
        lacking = content[own] - content[1 - own]
        features += [
            np.average(credits, weights=weights),
            credits.min(),
            credits.max(),
            np.log(len(places)),
            np.log1p(len(lacking)),
            bool(lacking),
            content[own] > content[1 - own],
            bool(words[own] - words[1 - own]),
            any(word[0].isdigit() for word in lacking),
        ]
    flags = {
        difference.flag
        for difference in find_differences(alignment)
        if any(span.start in group.source for span in difference.source)
        or any(span.start in group.target for span in difference.target)
    }
    return [*features, not content[0] & content[1], "number" in flags, "name" in flags]
