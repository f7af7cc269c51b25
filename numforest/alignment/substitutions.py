"""Substitutions: unlinked phrases that stand in the same place, such as *a car* and *a banana*."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from numforest.alignment.gaps import Facing
from numforest.changes.matching import MOST_SHARED_WORDS
from numforest.forest.derivation import Derivation
from numforest.models.interface import LEAST_WEIGHT, coverage
from numforest.text.spans import Span

# Sentences have places in common only if this share of each one's weight is in word links.
LEAST_LINKED_SHARE = 0.2
SCORES = 0.05, 0.5  # A substitution scores its likeness within these bounds, so always below a link of words.


class Substitution(NamedTuple):
    source: Span  # the words that were replaced
    target: Span
    score: float
    # Those to link, from the inside out: the substitutes, then their parents.
    phrases: list[tuple[Span, Span]]


class ChosenTree:
    """The phrases of one side's chosen tree, and its words' links."""

    def __init__(self, chosen: Derivation, weights: np.ndarray, linked: np.ndarray):
        self.forest, self.weights, self.linked = chosen.forest, weights, linked
        self.is_linked = np.asarray(linked.any(axis=1))
        self._chosen, self._weights = chosen, weights.tolist()
        self._least_weight = LEAST_WEIGHT * sum(self._weights) / len(weights)

    @cached_property
    def chains(self) -> dict[Span, list[int]]:
        """Each phrase's nodes from the top down, the phrases in pre-order."""
        chains: dict[Span, list[int]] = {}
        for node, span in zip(self._chosen.nodes.tolist(), self._chosen.spans, strict=True):
            chains.setdefault(span, []).append(node)
        return chains

    @cached_property
    def _phrases(self) -> list[Span]:
        return list(self.chains)

    @property
    def linked_share(self) -> float:
        return float(coverage(self.is_linked, self.weights))

    def is_weighty(self, span: Span) -> bool:
        return max(self._weights[span.start : span.end], default=0) >= self._least_weight

    def mean(self, values: np.ndarray, span: Span) -> float:
        return float(coverage(values[span.start : span.end], self.weights[span.start : span.end]))

    def words_of(self, gap: Span) -> Span:
        """Leave out the punctuation at a gap's ends."""
        words = [place for place in gap.indices if any(map(str.isalnum, self.forest.tokens[place]))]
        return Span(words[0], words[-1] + 1) if words else Span(0, 0)

    def around(self, span: Span, strictly: bool = False) -> Span:
        """Return the smallest phrase that holds `span`, or else the whole sentence."""
        earlier = self._phrases[: bisect_right(self._phrases, span.start, key=attrgetter("start"))]
        holding = (p for p in reversed(earlier) if p.end >= span.end and not (strictly and p == span))
        return next(holding, Span(0, len(self.weights)))

    def largest_at(self, gap: Span, at_start: bool) -> Span:
        """Return the largest phrase inside `gap` that touches one end of it."""
        edge = 0 if at_start else 1
        return next(
            (phrase for phrase in self.chains if phrase[edge] == gap[edge] and gap.holds(phrase)), gap
        )

    def reach(self, span: Span, beside: Span) -> Span:
        """Return the least span of the other side that holds `beside` and the partners of `span`'s words."""
        partners = np.flatnonzero(self.linked[span.start : span.end].any(axis=0))
        return beside.joined(Span(int(partners[0]), int(partners[-1]) + 1)) if len(partners) else beside

    def adds_little(self, phrase: Span, core: Span) -> bool:
        """Whether `phrase` holds nothing but `core` and a few linked words that weigh less."""
        others = [*range(phrase.start, core.start), *range(core.end, phrase.end)]
        return not others or bool(
            len(others) <= MOST_SHARED_WORDS
            and self.is_linked[others].all()
            and self.weights[others].sum() < 0.5 * self.weights[core.start : core.end].sum()
        )

    def kinds(self, phrase: Span) -> set[str]:
        """Labels of one kind, such as NP, NN and NNS, start with one letter."""
        return {self.forest.labels[node][:1] for node in self.chains[phrase]}


def find_substitutions(
    gaps: list[Facing], source: ChosenTree, target: ChosenTree, credits: tuple[np.ndarray, np.ndarray]
) -> list[Substitution]:
    """Return the substitutions in `gaps`, no two of which share a word. `credits` is each word's likeness."""
    found: list[Substitution] = []
    if min(source.linked_share, target.linked_share) < LEAST_LINKED_SHARE:
        return found
    for gap in sorted(gaps, key=lambda gap: not (gap.by_start and gap.by_end)):
        for before, after in _candidates(gap, source, target):
            is_free = not any(
                before.overlaps(taken.source) or after.overlaps(taken.target) for taken in found
            )
            if is_free and (phrases := _phrases_in_place(before, after, source, target)):
                likeness = source.mean(credits[0], before) + target.mean(credits[1], after)
                found.append(
                    Substitution(before, after, min(max(likeness / 2, SCORES[0]), SCORES[1]), phrases)
                )
    return found


def _candidates(gap: Facing, source: ChosenTree, target: ChosenTree) -> Iterator[tuple[Span, Span]]:
    """Yield the whole gaps, then the phrases that touch their linked neighbours."""
    before, after = source.words_of(gap.source), target.words_of(gap.target)
    if source.is_weighty(before) and target.is_weighty(after):
        yield before, after
        for at_start, is_anchored in ((True, gap.by_start), (False, gap.by_end)):
            if is_anchored and before.length + after.length > 2:
                yield source.largest_at(before, at_start), target.largest_at(after, at_start)


def _phrases_in_place(
    before: Span, after: Span, source: ChosenTree, target: ChosenTree
) -> list[tuple[Span, Span]]:
    """Return the phrases to link, if the two spans fill phrases of one kind whose parents correspond."""
    if not (source.is_weighty(before) and target.is_weighty(after)):
        return []
    left, right = source.around(before), target.around(after)
    left, right = source.around(target.reach(right, left)), target.around(source.reach(left, right))
    parents = source.around(left, strictly=True), target.around(right, strictly=True)
    if not (
        source.adds_little(left, before)
        and target.adds_little(right, after)
        and source.kinds(left) & target.kinds(right)
        and source.is_linked[slice(*parents[0])].any()
        and _are_closed(left, right, source, target)
        and _are_closed(*parents, source, target)
    ):
        return []
    are_phrases = before in source.chains and after in target.chains
    return [(before, after)] * are_phrases + [(left, right), parents]


def _are_closed(left: Span, right: Span, source: ChosenTree, target: ChosenTree) -> bool:
    """Whether no word link leaves the two phrases."""
    return source.reach(left, right) == right and target.reach(right, left) == left
