"""Features of a pair's phrase alignment, which the paper lacks."""

import math
import re
from itertools import groupby
from typing import TYPE_CHECKING

from numforest.edits.features import tag_classes
from numforest.formats.dependencies import DependencyTree

if TYPE_CHECKING:
    from numforest.alignment import Alignment

Features = dict[str, float]

_NEGATIONS = frozenset(
    ["not", "n't", "n’t", "no", "never", "none", "nothing", "nobody", "neither", "nor", "cannot", "without"]
)
# The kind of word that answers a question, by the question's lemmas.
_ASKS_FOR = {
    "number": re.compile(
        r"\b(when|how (many|much|long|old|far|often|fast|large|big|tall|high)"
        r"|(what|which) (year|date|day|time|age|percent\w*))\b"
    ),
    "proper noun": re.compile(r"\b(who|whom|whose|where|name)\b"),
}


def alignment_features(
    alignment: "Alignment", trees: tuple[DependencyTree, DependencyTree], roles: tuple[str, str]
) -> Features:
    """Describe how much of each side is aligned, how faithfully, and what is left."""
    links = dict(zip(alignment.word_links, alignment.word_scores, strict=True))
    mirrored = {(j, i): score for (i, j), score in links.items()}
    negated = [sum(lemma in _NEGATIONS for lemma in tree.lemmas) > 0 for tree in trees]
    features = {
        "similarity": alignment.similarity,
        "non-compositional links": sum(not link.compositional for link in alignment.links),
        "negation on one side": negated[0] != negated[1],
    }
    for side, (own, other, side_links) in enumerate([(*trees, links), (*trees[::-1], mirrored)]):
        weights = (alignment.source, alignment.target)[side].weights or [0.0] * len(own)
        found = _side_features(own, other, side_links, weights)
        features |= {f"{roles[side]}: {name}": value for name, value in found.items()}
    if roles[0] == "question":
        features |= _answer_features(*trees, {j for _, j in links})
    return features


def _side_features(
    tree: DependencyTree, other: DependencyTree, links: dict[tuple[int, int], float], weights: list[float]
) -> Features:
    size = max(len(tree), 1)
    scores = [0.0] * len(tree)
    for (word, _), score in links.items():
        scores[word] = max(scores[word], score)
    linked = {word for word, _ in links}
    same = {i for i, j in links if tree.lemmas[i] == other.lemmas[j]}
    runs = [len(list(run)) for aligned, run in groupby(range(len(tree)), linked.__contains__) if not aligned]
    features = {
        "log length": math.log(size),
        "coverage": sum(weight * score for weight, score in zip(weights, scores, strict=True)),
        "coverage by the same lemma": sum(weights[word] for word in same),
        "neighbours kept": len({i for i, j in links if (i + 1, j + 1) in links}) / size,
        "heads kept": len({i for i, j in links if (tree.heads[i], other.heads[j]) in links}) / size,
        "unaligned words": len(tree) - len(linked),
        "longest unaligned run": max(runs, default=0),
    }
    for name in "noun", "verb", "proper noun", "number":
        words = [word for word, tag in enumerate(tree.tags) if name in tag_classes(tag)]
        features[f"unaligned {name}s"] = sum(word not in linked for word in words)
    return features


def _answer_features(question: DependencyTree, answer: DependencyTree, linked: set[int]) -> Features:
    """An answer holds a word of the kind asked for, which the question lacks."""
    asked = " ".join(question.lemmas)
    features: Features = {}
    for kind, pattern in _ASKS_FOR.items():
        wanted = pattern.search(asked) is not None
        new = [
            word for word, tag in enumerate(answer.tags) if word not in linked and kind in tag_classes(tag)
        ]
        features[f"asks for a {kind}"] = wanted
        features[f"asks for a {kind} and gets one"] = wanted and bool(new)
    return features
