"""What every rule reads, and what it reports."""

from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from numforest.changes.aligned import AlignedPair, AlignedSide
from numforest.changes.words import fold
from numforest.text.spans import Span


class Proof(IntEnum):
    """How much a rule has established about the pair's meaning, whatever the judge may say."""

    NOTHING = 0
    NOT_SAME = 1
    NEITHER_FOLLOWS = 2
    CONTRADICTION = 3


class Difference(NamedTuple):
    flag: str
    source: tuple[Span, ...]  # the tokens that show it
    target: tuple[Span, ...]
    proof: Proof = Proof.NOTHING

    @property
    def crossed(self) -> list[Span]:
        """The source's words between two swapped phrases. They may count as moved instead of one of those."""
        return [Span(first.end, second.start) for first, second in pairwise(self.source)]

    def mirrored(self) -> "Difference":
        return self._replace(source=self.target, target=self.source)


class Wording:
    """One side, with its words folded and their partners on the other side."""

    def __init__(self, side: AlignedSide, links: Iterable[tuple[int, int]]):
        self.side, self._links = side, links
        self.words = list(map(fold, side.tokens))
        self.vocabulary = set(self.words)

    @cached_property
    def _partners(self) -> dict[int, list[int]]:
        partners: dict[int, list[int]] = {}
        for word, partner in self._links:
            partners.setdefault(word, []).append(partner)
        return partners

    @cached_property
    def places(self) -> dict[str, list[int]]:
        """Where each folded word stands."""
        places: dict[str, list[int]] = {}
        for place, word in enumerate(self.words):
            places.setdefault(word, []).append(place)
        return places

    def word(self, place: int) -> str:
        """Return a folded word, or nothing past either end."""
        return self.words[place] if 0 <= place < len(self.words) else ""

    def partners(self, place: int, other: "Wording") -> list[int]:
        """Return the words that `place` is linked to or, without a link, those spelled the same."""
        if linked := self._partners.get(place):
            return linked
        word = self.word(place)
        return other.places[word] if word in other.vocabulary else []

    def has_link(self, place: int) -> bool:
        return place in self._partners

    def is_linked(self, span: Span, opposite: Span) -> bool:
        partners = (partner for word in span.indices for partner in self._partners.get(word, ()))
        return any(opposite.start <= partner < opposite.end for partner in partners)

    def in_same_place(self, span: Span, other: "Wording", opposite: Span) -> bool:
        """Whether two spans are linked, or follow or precede words that correspond."""
        return (
            self.is_linked(span, opposite)
            or (span.start == 0 == opposite.start)
            or opposite.start - 1 in self.partners(span.start - 1, other)
            or opposite.end in self.partners(span.end, other)
        )


def wordings_of(pair: AlignedPair) -> tuple[Wording, Wording]:
    return Wording(pair.source, pair.word_links), Wording(pair.target, ((j, i) for i, j in pair.word_links))


def both_ways(
    rule: Callable[[Wording, Wording], Iterable[Difference]], source: Wording, target: Wording
) -> Iterator[Difference]:
    """Apply a rule that looks at its first side's words to each side in turn."""
    yield from rule(source, target)
    yield from map(Difference.mirrored, rule(target, source))
