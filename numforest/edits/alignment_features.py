"""Features of a pair's phrase alignment, which the paper lacks."""

import math
import re
from collections import Counter, defaultdict
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from numforest.alignment import Alignment
from numforest.edits.dependencies import DependencyTree
from numforest.edits.features import tag_classes
from numforest.text import english
from numforest.text.spans import Span

Features = dict[str, float]
WordLinks = dict[tuple[int, int], tuple[float, float]]  # (own word, other side's word) -> (score, likeness)

_LEMMA_CLASSES = {
    "negation": english.NEGATIONS.pattern,
    "hedge": "|".join(english.HEDGE_LEMMAS),
    "reporting verb": "|".join(english.REPORTING_LEMMAS),
    "punctuation mark": r"\W+",
}
_NAMING = ("noun", "proper noun", "pronoun", "number")
_CLASSES = (*_NAMING, "verb", "modifier", *_LEMMA_CLASSES)
_CONTENT = {"noun", "number", "verb", "modifier"}


class _AlignedTree(NamedTuple):
    tree: DependencyTree
    classes: list[frozenset[str]]
    weights: list[float]
    links: WordLinks
    phrases: list[Span]  # Those with a link.
    above: np.ndarray  # [i, j] whether j is i or an ancestor of it
    distances: np.ndarray  # [i, j] edges between two words


def alignment_features(
    alignment: Alignment, trees: tuple[DependencyTree, DependencyTree], roles: tuple[str, str]
) -> Features:
    """Describe how much of each side is aligned, how faithfully, and what is left."""
    if alignment.status == "error":
        trees = DependencyTree.join([]), DependencyTree.join([])
    strengths = zip(alignment.word_scores, alignment.word_likeness, strict=True)
    links = dict(zip(alignment.word_links, strengths, strict=True))
    mirrored = {(j, i): strength for (i, j), strength in links.items()}
    first = _aligned_tree(
        trees[0], alignment.source.weights, links, [link.source for link in alignment.links]
    )
    second = _aligned_tree(
        trees[1], alignment.target.weights, mirrored, [link.target for link in alignment.links]
    )
    negated = [any("negation" in classes for classes in side.classes) for side in (first, second)]
    features = {
        "similarity": alignment.similarity,
        "cost a word": (alignment.cost or 0) / max(len(first.tree) + len(second.tree), 1),
        "non-compositional links": sum(not link.compositional for link in alignment.links),
        "negation on one side": negated[0] != negated[1],
    }
    for role, own, other in (roles[0], first, second), (roles[1], second, first):
        partners = dict(sorted(own.links, key=own.links.__getitem__))  # Each word keeps its best link.
        found = (
            _kept(own, other, partners) | _left_out(own, other, partners) | _scattered(own, other, partners)
        )
        features |= {f"{role}: {name}": value for name, value in found.items()}
    return features | _answered(first, second) if roles[0] == "question" else features


def _aligned_tree(
    tree: DependencyTree, weights: list[float], links: WordLinks, phrases: list[Span]
) -> _AlignedTree:
    above = np.zeros((len(tree), len(tree)), np.float32)
    words, heads = np.arange(len(tree)), np.array(tree.heads, int)
    ancestors = words
    while len(words):
        above[words, ancestors] = 1
        words, ancestors = words[heads[ancestors] >= 0], heads[ancestors][heads[ancestors] >= 0]
    depths = above.sum(axis=1)
    distances = depths[:, None] + depths - 2 * above @ above.T
    return _AlignedTree(
        tree, list(map(_classes, tree.lemmas, tree.tags)), weights, links, phrases, above, distances
    )


@lru_cache(1 << 16)
def _classes(lemma: str, tag: str) -> frozenset[str]:
    classes = tag_classes(tag) | {
        name for name, lemmas in _LEMMA_CLASSES.items() if re.fullmatch(lemmas, lemma)
    }
    return classes | {"content"} if classes & _CONTENT and lemma not in english.AUXILIARY_LEMMAS else classes


def _kept(own: _AlignedTree, other: _AlignedTree, partners: dict[int, int]) -> Features:
    """How much of a side is on the other: its words, their spelling, their order and their heads."""
    tree, links, size = own.tree, own.links, max(len(own.tree), 1)
    likeness = {i: links[i, j][1] for i, j in partners.items()}
    shared = sum(own.weights[word] * alike for word, alike in likeness.items())
    letters = _letter_triples(tree)
    return {
        "log length": math.log(size),
        "coverage": sum(own.weights[i] * links[i, j][0] for i, j in partners.items()),
        "log of the meaning not shared": math.log(1.02 - min(shared, 1)),
        "likeness of the weakest link": min(
            (likeness[i] for i in likeness if "content" in own.classes[i]), default=1
        ),
        "coverage by equal lemmas": sum(
            own.weights[i] for i, j in partners.items() if tree.lemmas[i] == other.tree.lemmas[j]
        ),
        "letter triples kept": len(letters & _letter_triples(other.tree)) / max(len(letters), 1),
        "word pairs kept": len({i for i, j in links if (i + 1, j + 1) in links}) / size,
        "word triples kept": len({i for i, j in links if (i + 1, j + 1) in links and (i + 2, j + 2) in links})
        / size,
        "heads kept": len({i for i, j in links if (tree.heads[i], other.tree.heads[j]) in links}) / size,
        "phrases linked": sum(end - start > 1 for start, end in own.phrases) / size,
    }


def _letter_triples(tree: DependencyTree) -> set[str]:
    text = " ".join(tree.words).lower()
    return {text[start : start + 3] for start in range(len(text) - 2)}


def _left_out(own: _AlignedTree, other: _AlignedTree, partners: dict[int, int]) -> Features:
    """What is unaligned, and which of the words that name things are aligned to another word."""
    tree = own.tree
    runs = [list(run) for linked, run in groupby(range(len(tree)), partners.__contains__) if not linked]
    unaligned = [word for run in runs for word in run]
    missing = Counter(name for word in unaligned for name in own.classes[word])
    changed = Counter(
        name for i, j in partners.items() if tree.lemmas[i] != other.tree.lemmas[j] for name in own.classes[i]
    )
    uncovered: defaultdict[str, float] = defaultdict(float)
    absent: set[str] = set()
    for word, classes in enumerate(own.classes):
        score = own.links[word, partners[word]][0] if word in partners else 0
        for name in classes:
            uncovered[name] += own.weights[word] * (1 - score)
        if tree.lemmas[word] not in other.tree.lemmas:
            absent |= classes
    return {
        "unaligned words": len(unaligned),
        "longest unaligned run": max(map(len, runs), default=0),
        "unaligned roots": sum(tree.heads[word] < 0 for word in unaligned),
        **{f"unaligned {name}s": math.log1p(missing[name]) for name in _CLASSES},
        **{f"changed {name}s": math.log1p(changed[name]) for name in _NAMING},
        **{
            f"weight of uncovered {name}s": uncovered[name]
            for name in ("noun", "proper noun", "number", "verb")
        },
        **{f"a {name} that the other side lacks": name in absent for name in ("proper noun", "number")},
    }


def _scattered(own: _AlignedTree, other: _AlignedTree, partners: dict[int, int]) -> Features:
    """Whether the aligned content words hang together: in the other tree, and in this one."""
    words = sorted(word for word in partners if "content" in own.classes[word])
    stretches = [
        math.log1p(max(other.distances[partners[a], partners[b]] - own.distances[a, b], 0))
        for a, b in pairwise(words)
    ]
    over = [
        own.classes[word]
        for word in np.flatnonzero(own.above[words].any(axis=0)).tolist()
        if word not in partners
    ]
    return {
        "mean stretch": sum(stretches) / max(len(stretches), 1),
        "greatest stretch": max(stretches, default=0),
        "gaps between aligned words": math.log1p(sum(b - a - 1 for a, b in pairwise(words))),
        "unaligned words over aligned ones": math.log1p(sum("content" in classes for classes in over)),
        "hedge over aligned words": any("hedge" in classes for classes in over),
    }


def _answered(question: _AlignedTree, answer: _AlignedTree) -> Features:
    """An answer has a new word of the kind asked for, close in its tree to the question's words."""
    asked, lemmas = " ".join(question.tree.lemmas), answer.tree.lemmas
    linked = {word for word, _ in answer.links}
    new = [
        word for word, lemma in enumerate(lemmas) if word not in linked and lemma not in question.tree.lemmas
    ]
    features: Features = {}
    fitting: list[int] = []
    typed = False
    for kind, (wording, word_class, lead) in english.QUESTIONS.items():
        wanted = re.search(rf"\b({wording})\b", asked) is not None
        words = [
            w
            for w in new
            if wanted and word_class in answer.classes[w] and re.fullmatch(lead, lemmas[w - 1] if w else "")
        ]
        features |= {f"asks for {kind}": wanted, f"asks for {kind} and gets one": bool(words)}
        fitting, typed = fitting + words, typed or wanted
    if not typed:
        fitting = [word for word in new if "proper noun" in answer.classes[word]]
    pull = np.zeros(len(lemmas))
    for (word, partner), (score, _) in answer.links.items():
        pull[word] += question.weights[partner] * score
    return features | {
        "closeness of a fitting word": (np.maximum(answer.distances[fitting], 1) ** -0.5 @ pull).max(
            initial=0
        )
    }
